"""From a user's files to a new version of a corpus."""
