"""Which CFO runs give each other away."""

from sessions.values import Json, fingerprint

# The key in a run's provenance that marks it as the tutorial.
TUTORIAL = "tutorial"


def surge_secret(scenario: Json, seed: str) -> tuple[str, str | None]:
    """Equal for two runs that meet the same surges: on any seed where they are fixed, else on one seed."""
    schedule = scenario["growth"]["surges"]
    fixed = bool(schedule) and not any(surge.get("centre_spread") for surge in schedule)
    return fingerprint(schedule), None if fixed else seed
