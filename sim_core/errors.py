class SimulationError(Exception):
    """A scenario or market that cannot be played. The message names the cause and the remedy."""

    explained = True


class RefusalError(SimulationError):
    """A command that cannot be carried out. An episode turns it into a reply with `ok` false."""
