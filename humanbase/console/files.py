"""Writing the report, an export or a backup."""

from datetime import datetime
from pathlib import Path

from humanbase.analysis.comparison import compare
from humanbase.analysis.looks import note_look
from humanbase.console.context import Context
from humanbase.console.dialogs import FieldsDialog, MenuDialog
from humanbase.console.fields import typed_path
from humanbase.console.results import may_look
from humanbase.coordination import management
from humanbase.export import export as write_export
from humanbase.export import usual_folder
from humanbase.formats import counted
from humanbase.reports.report import REPORT_FILE, checklist_gaps, write_report
from humanbase.tui.web_pages import has_display, open_page
from sessions import Study

_FORMATS = {
    "xlsx": ("Excel", "One workbook with every table."),
    "csv": ("CSV", "A file for each table."),
    "jsonl": ("JSON Lines", "The same, for programs."),
    "dataset": ("Data release", "For publication, without what people typed."),
    "inspect": ("Inspect logs", "For Inspect's log viewer."),
}


async def report(context: Context) -> None:
    def write(study: Study) -> tuple[list[Path], list[str]]:
        note_look(study, "report")
        return write_report(study, compare(study), study.folder / REPORT_FILE), checklist_gaps(study)

    if not await may_look(context, "Write the report now?", "Write it"):
        return
    paths, remarks = await context.change(write, "Writing the report…")
    text = "\n\n".join(["\n".join(map(str, paths)), *remarks])
    if not has_display():
        await context.tell("The report is written", text)
    elif await context.confirm("The report is written", text, "Open it", "Close"):
        open_page(paths[0])


async def export(context: Context) -> None:
    def write(study: Study) -> list[str]:
        assert form is not None
        folder = usual_folder(study, form)
        exported = write_export(study, form, folder, blind=True)
        return [f"{counted(len(exported.paths), 'file')} in {folder}", *exported.remarks]

    form = await context.ask(MenuDialog("Export", "People appear under their pseudonyms.", _FORMATS))
    if form and await may_look(context, "Export the results now?", "Export"):
        await context.tell("Exported", *await context.change(write, "Exporting…"))


async def backup(context: Context) -> None:
    usual = context.folder.parent / f"{context.folder.name}-{datetime.now().astimezone():%Y%m%d-%H%M%S}.zip"
    about = "The whole study goes into one zip file. This is safe while people play."
    answers = await context.ask(FieldsDialog("Backup", about, "Back up", {"file": ("File", str(usual))}))
    if answers:
        file = typed_path(answers["file"]) if answers["file"] else usual
        lines = await context.change(lambda study: management.backup(study, file), "Backing up…")
        await context.tell("Backed up", *lines)
