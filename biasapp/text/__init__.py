"""The normalised text of a corpus, and the matching of terms to its words. Nothing here needs Django."""
