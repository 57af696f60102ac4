#!/usr/bin/env python
"""The same program as the `parlascope` command."""

from parlascope.cli import main

if __name__ == "__main__":
    main()
