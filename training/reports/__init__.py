"""The tables and figures of a test or an experiment."""
