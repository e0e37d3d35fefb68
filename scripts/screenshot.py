"""Draw docs/images/desk.svg: the desk part-way through a run that a scripted policy played."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from humanbase.cfo.practice import practice_run
from humanbase.cfo.screens.screen import DeskScreen
from humanbase.cfo.screens.session import DeskSession
from humanbase.tui.app import HumanbaseApp
from sessions import Study
from sim_core import POLICIES

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "desk.svg"
FONTS = "Menlo, Consolas, DejaVu Sans Mono"


async def draw(study: Study) -> str:
    # On `shuffled`, so that the picture does not give the standard scenario's surges away.
    run = practice_run(study, 3, "shuffled")
    while run.status == "open" and not (run.desk.pending and len(run.desk.news) >= 2):
        run.send(POLICIES["prudent"].decide(run.desk))
    run.send({"command": "save_note", "text": "Asked early: answers are slow"})
    run.send({"command": "book_closing"})
    app = HumanbaseApp(study, lambda app: app.push_screen_wait(DeskScreen(DeskSession(app, run))))
    async with app.run_test(size=(120, 35)) as pilot:
        await pilot.pause(0.5)
        return app.export_screenshot(title="humanbase play")


def self_contained(svg: str) -> str:
    """With the reader's own fonts in place of a download."""
    svg = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.DOTALL)
    # These fonts are a little narrower than the one that the picture was laid out for.
    svg = svg.replace("font-size: 20px", "font-size: 20.27px")
    return svg.replace("Fira Code", FONTS).replace("<svg ", '<svg xml:space="preserve" ', 1)


if __name__ == "__main__":
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as folder, Study.create(Path(folder) / "study") as scratch:
        picture = self_contained(asyncio.run(draw(scratch)))
    PICTURE.parent.mkdir(exist_ok=True)
    PICTURE.write_text(picture, encoding="utf-8", newline="\n")
    print(PICTURE)
