#!/usr/bin/env python
"""The same as the `litrec` command, which takes Django's subcommands too."""

from litrec.cli import main

if __name__ == "__main__":
    main()
