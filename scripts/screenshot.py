"""Draw desk.svg and turns.svg in docs/images, each part-way through a run that a script played."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from humanbase.benchmark.interface import find_benchmark
from humanbase.cfo.practice import practice_run
from humanbase.cfo.screens.screen import DeskScreen
from humanbase.cfo.screens.session import DeskSession
from humanbase.tui.app import HumanbaseApp
from humanbase.tui.turns import tutorial
from humanbase.tui.turns.screen import TurnScreen
from humanbase.tui.turns.session import TurnSession
from sessions import Study
from sim_core import POLICIES

IMAGES = Path(__file__).parents[1] / "docs" / "images"
FONTS = "Menlo, Consolas, DejaVu Sans Mono"


async def draw_desk(study: Study) -> str:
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


async def draw_turns(study: Study) -> str:
    with tutorial.practice_run(find_benchmark("inspect")) as run:

        async def show(app: HumanbaseApp) -> None:
            session = TurnSession(app, run, "Practice")
            await session.start()
            await session.send({"command": "say", "text": "Of course. What is your email address?"})
            await session.send({"command": "find_reader", "email": tutorial.EMAIL})
            await app.push_screen_wait(TurnScreen(session))

        app = HumanbaseApp(study, show)
        async with app.run_test(size=(100, 30)) as pilot:
            for key in ("alt+t", "down", "enter", "down", "enter", "down", "enter", "down", "down"):
                await pilot.pause(1)
                await pilot.press(key)
            await pilot.pause(1)
            return app.export_screenshot(title="humanbase")


def self_contained(svg: str) -> str:
    """With the reader's own fonts in place of a download."""
    svg = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.DOTALL)
    # These fonts are a little narrower than the one that the picture was laid out for.
    svg = svg.replace("font-size: 20px", "font-size: 20.27px")
    return svg.replace("Fira Code", FONTS).replace("<svg ", '<svg xml:space="preserve" ', 1)


if __name__ == "__main__":
    os.environ.pop("NO_COLOR", None)
    for name, draw in (("desk.svg", draw_desk), ("turns.svg", draw_turns)):
        with tempfile.TemporaryDirectory() as folder, Study.create(Path(folder) / "study") as scratch:
            picture = self_contained(asyncio.run(draw(scratch)))
        (IMAGES / name).write_text(picture, encoding="utf-8", newline="\n")
        print(IMAGES / name)
