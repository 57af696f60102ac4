"""Timings beside other tools, on the same machine in the same run. docs/benchmarks.md has the results."""
