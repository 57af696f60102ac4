"""One reader for each format. A reader turns a file into speeches and knows nothing of the store."""
