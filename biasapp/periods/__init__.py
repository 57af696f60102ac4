"""Periods: the presets, legislative terms, and the user's own lists."""
