"""Tasks, measures and statistics. Nothing here needs Django."""
