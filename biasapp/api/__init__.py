"""The API of bias analyses."""
