class StudyError(Exception):
    """A problem with a study or a file. The message names the cause and the remedy."""

    explained = True


class StorageError(StudyError):
    """The record could not be read or written. The change that was under way left no trace."""


class OutOfTurnError(StudyError):
    """Another writer has moved this run on, or ended it."""
