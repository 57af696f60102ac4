"""fastText, the baseline."""
