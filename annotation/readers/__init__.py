"""Readers of labelled files and lexicons. They need no Django."""
