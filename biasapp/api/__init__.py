"""Bias analyses for programs."""
