"""Sentences, words, lemmas and spelling. Nothing here needs Django."""
