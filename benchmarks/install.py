"""Install from a wheel and from a git address into clean environments, and use the result.

It needs uv, git, a browser, xdotool and a display: `xvfb-run -s "-screen 0 1600x1000x24" python -m ...`.
"""

import subprocess
import tempfile
from pathlib import Path

import click

from tests.end_to_end import steps
from tests.end_to_end.terminals import LocalTerminal

ROOT = Path(__file__).parents[1]
PACKAGES = ("humanbase", "sessions", "sim_core", "web_tasks")


def run(*command: str | Path, cwd: Path) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def use(environment: Path, folder: Path, clone: Path) -> None:
    (installed,) = environment.glob("lib/*/site-packages")
    tracked = run("git", "ls-files", *PACKAGES, cwd=clone).split()
    assert not (missing := [name for name in tracked if not (installed / name).exists()]), missing
    program = [environment / "bin" / "humanbase"]
    run(*program, "study", "init", ".", cwd=folder)
    with LocalTerminal("demo", program=program, cwd=folder) as terminal:
        steps.skip_through_the_demo(terminal)
    with LocalTerminal("play", "--scenario", "practice", program=program, cwd=folder) as terminal:
        steps.start(terminal)
        steps.play_out(terminal)
    with LocalTerminal("browse", "--tasks", "2", program=program, cwd=folder) as terminal:
        steps.open_the_balance_sheet(terminal)
    run(*program, "study", "verify", cwd=folder)
    run(*program, "report", "--include", "practice", "--out", "report.html", cwd=folder)
    assert "<svg" in (folder / "report.html").read_text(encoding="utf-8")


@click.command()
@click.argument("pythons", nargs=-1, required=True)
def main(pythons: tuple[str, ...]) -> None:
    """PYTHONS are versions or paths, as uv takes them. What is committed is what is installed."""
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch, "clone")
        run("git", "clone", "--quiet", ROOT, clone, cwd=Path(scratch))
        run("uv", "build", "--quiet", clone, "--out-dir", "dist", cwd=Path(scratch))
        sources = {"wheel": next(Path(scratch, "dist").glob("*.whl")), "git": f"git+{clone.as_uri()}"}
        for python in pythons:
            for name, source in sources.items():
                place = Path(tempfile.mkdtemp(dir=scratch))
                run("uv", "venv", "--python", python, "env", cwd=place)
                run("uv", "pip", "install", "--compile-bytecode", "--python", "env", source, cwd=place)
                (place / "study").mkdir()
                use(place / "env", place / "study", clone)
                version = run(place / "env" / "bin" / "python", "--version", cwd=place).strip()
                click.echo(f"{version}, from {name}: demo, play, browse and report work.")


if __name__ == "__main__":
    main()
