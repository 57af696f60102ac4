"""Word vectors, co-occurrence graphs and the alignment of periods. Nothing here needs Django."""
