"""An analysis's charts, for pages, commands and the report."""
