"""Periods, terms, vectors, graphs and the three measures. Nothing here needs Django."""
