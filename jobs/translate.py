#!/usr/bin/env python3
"""`cpcc translate` on Ray Data, as a script for `ray job submit`."""

import sys

import _bootstrap  # noqa: F401

from cpcc_platform.cli import main

if __name__ == "__main__":
    main(["translate", "--ray", *sys.argv[1:]])
