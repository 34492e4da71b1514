"""The entity tagger. docs/tagger.md is its model card."""
