"""The commands for Inspect tasks, each with its place and its line of help."""

COMMANDS = {
    "inspect": ("humanbase.inspect.commands.check:command", "Try the study's Inspect task before people do."),
}
RUN_COMMANDS = {
    "inspect": (
        "humanbase.inspect.commands.run:command",
        "Have a model, or the script that does nothing, play the study's Inspect task.",
    ),
}
