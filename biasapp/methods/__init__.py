"""The steps of an analysis, from its design to the lookup of its words. Nothing here needs Django."""
