"""Exports, frozen datasets and their data cards."""
