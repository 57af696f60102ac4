"""Term lists: their format, their files, the saved ones, and the paper's two."""
