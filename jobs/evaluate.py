#!/usr/bin/env python3
"""`cpcc evaluate`, as a script for `ray job submit`."""

import sys

import _bootstrap  # noqa: F401

from cpcc_platform.cli import main

if __name__ == "__main__":
    main(["evaluate", *sys.argv[1:]])
