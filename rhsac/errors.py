"""The two failures that a user can fix. The command line prints them without a traceback."""


class InputError(ValueError):
    """The data, a file or an option cannot be used; the message names the cause."""


class Unavailable(OSError):
    """A file is not on this computer and could not be downloaded."""
