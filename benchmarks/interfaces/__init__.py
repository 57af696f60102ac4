"""Time every command, page, form and endpoint on a small and a large installation.

    python -m benchmarks.interfaces [small|large]

It fails if the product has one that commands.py and steps.py leave out.
"""
