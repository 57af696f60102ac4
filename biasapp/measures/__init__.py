"""WEAT, ECT, CBT and sentiment, with their intervals and controls. Nothing here needs Django."""
