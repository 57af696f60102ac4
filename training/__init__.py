"""Classifiers: training them on a dataset, their scores, and their predictions."""
