import click

from humanbase.cli.groups import DeferredGroup
from humanbase.options.common import study_option
from humanbase.web import commands as web

COMMANDS = {
    "backup": ("humanbase.cli.commands.study.copies:backup", "Save the whole study as one zip file."),
    "colleague": (
        "humanbase.cli.commands.study.colleague:command",
        "Give a colleague a secret link to the progress and the review queue, or take it back.",
    ),
    "confirm-restore": (
        "humanbase.cli.commands.study.copies:confirm_restore",
        "Carry on from a restored backup, when the study that was in use is lost.",
    ),
    "dismiss": (
        "humanbase.cli.commands.study.rulings:dismiss",
        "Dismiss a participant's flag, once you have looked into it.",
    ),
    "exclude": (
        "humanbase.cli.commands.study.rulings:exclude",
        "Leave a participant, or one run, out of the results.",
    ),
    "faults": (
        "humanbase.cli.commands.study.rulings:faults",
        "List the problems that players reported, or confirm or reject the one in RUN.",
    ),
    "forget": (
        "humanbase.cli.commands.study.people:forget",
        "Erase who people are: their names, addresses and ids, and their rows in invitations.csv.",
    ),
    "include": (
        "humanbase.cli.commands.study.rulings:include",
        "Undo the exclusion of a participant or a run.",
    ),
    "init": (
        "humanbase.cli.commands.study.init:command",
        "Make a study in DIR, with a protocol and a consent text to edit.",
    ),
    "invite": (
        "humanbase.cli.commands.study.people:invite",
        "Give people a code and fix their items.",
    ),
    "merge": ("humanbase.cli.commands.study.copies:merge", "Bring packs, copies or backups into this study."),
    "pack": (
        "humanbase.cli.commands.study.copies:pack",
        "Make a participant's copy of the study, for their own computer.",
    ),
    "pay": (
        "humanbase.cli.commands.study.pay:command",
        "Write who is owed what, with Prolific's lists for approval and bonuses.",
    ),
    "power": (
        "humanbase.cli.commands.study.power:command",
        "Show what gap a planned study can detect, and how many people a given gap needs.",
    ),
    "prolific": (
        "humanbase.cli.commands.study.prolific:command",
        "Write the study as a draft that Prolific's command-line client can create.",
    ),
    "reissue": (
        "humanbase.cli.commands.study.people:reissue",
        "Give a participant a new code, in place of one that was lost or seen by others.",
    ),
    "release": (
        "humanbase.cli.commands.study.people:release",
        "Free the unfinished items of someone who has stopped coming.",
    ),
    "status": (
        "humanbase.cli.commands.study.status:command",
        "Show each person's progress, the coverage of the items, and what needs your attention.",
    ),
    "verify": (
        "humanbase.cli.commands.study.copies:verify",
        "Play the runs again, and name any that differs from the record.",
    ),
    "withdraw": (
        "humanbase.cli.commands.study.people:withdraw",
        "Erase a participant's data for good, keeping only the hours and any bonus owed.",
    ),
}


@click.group(cls=DeferredGroup, listed=COMMANDS | web.STUDY_COMMANDS)
@study_option
def command() -> None:
    """Set up, watch and manage a study."""
