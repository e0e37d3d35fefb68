"""What the browser showed at submit, kept so that grading can be repeated without it."""

from pydantic import BaseModel, ConfigDict


class Reading(BaseModel):
    """What one `program_html` target found."""

    model_config = ConfigDict(frozen=True)

    url: str
    text: str


class Evidence(BaseModel):
    model_config = ConfigDict(frozen=True)

    final_url: str | None = None
    readings: tuple[Reading, ...] = ()
    """In the order of the task's targets."""
    fault: str | None = None
    """Why the site's state could not be read. The attempt then has no grade."""
