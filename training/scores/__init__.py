"""A corpus scored by a model: its trends, corrected shares and exports."""
