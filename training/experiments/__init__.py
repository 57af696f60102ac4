"""Many training runs on one dataset, to compare them."""
