"""The mathematics of a study. It takes arrays and frames, and needs no Django."""
