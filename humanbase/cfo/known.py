"""Two questions that screens ask of a desk."""

from sim_core.desk import Desk, FigureName

_POSITION: tuple[FigureName, ...] = ("cash", "loans", "debt", "borrowers")


def known_values(desk: Desk, name: FigureName) -> dict[int, float]:
    """By month, leaving out the months with no figure."""
    return {month: value for month, value in enumerate(desk.history(name)) if value is not None}


def position_is_current(desk: Desk) -> bool:
    """Whether verifying cash would only repeat what is known."""
    return all((figure := desk.figure(name)) and figure.age == 0 for name in _POSITION)
