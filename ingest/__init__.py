"""Getting papers in: file readers, the PubMed client, and the stages that follow."""
