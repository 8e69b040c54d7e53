"""The error that commands print without a traceback."""


class CpccError(Exception):
    """A problem that the user can fix. The message names the key, or the file and line, and a remedy."""
