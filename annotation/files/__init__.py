"""Readers for the files that leads bring: lexicons and labels. They need no Django."""
