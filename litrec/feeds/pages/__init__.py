"""The pages of interests, feeds, digests and reading lists."""
