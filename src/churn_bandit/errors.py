"""The one exception that users are meant to read."""


class ChurnError(ValueError):
    """A problem the user can fix. The message is one sentence: the cause, then the remedy."""
