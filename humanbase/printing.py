"""Make other people's text safe to print."""


def printable(line: str) -> str:
    """With spaces for control codes, which a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in line)
