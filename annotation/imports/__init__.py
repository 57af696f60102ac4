"""Importing a labelled file as a new study."""
