"""A finished analysis as grids, tables, sentences and a report."""
