"""Papers, the records they come from, corpora, who may see what, and the change log."""
