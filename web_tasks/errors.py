class WebTaskError(Exception):
    """A task, site or browser that cannot be used. The message names the cause and the remedy."""

    explained = True
