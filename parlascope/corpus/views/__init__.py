"""The pages of a corpus."""
