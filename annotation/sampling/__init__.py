"""Lexicons, a study's first sample, and its later rounds."""
