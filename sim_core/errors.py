class SimulationError(Exception):
    """A scenario or market that cannot be played. The message names the cause and the remedy."""
