"""The one kind of error that is the user's to read."""


class KibitzError(Exception):
    """An error for bad input or a refusal.

    Its message is one line that names the file, place and cause.
    """


def describe(error: KibitzError | OSError) -> str:
    """Return the line to show for an error that the user can put right."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)
