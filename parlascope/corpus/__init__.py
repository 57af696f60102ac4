"""Proceedings: their readers, the Parquet store, and the pages and commands around them."""
