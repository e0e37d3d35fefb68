"""The commands of the CFO benchmark, each with its place and its line of help."""

COMMANDS = {
    "calibrate": (
        "humanbase.cfo.commands.calibrate:command",
        "Play the scripted policies, and print their results beside the original simulator's.",
    ),
    "market": ("humanbase.cfo.commands.market:command", "Store real market series in the study."),
    "play": (
        "humanbase.cfo.commands.play:command",
        "Play at the CFO desk, resuming the open run if there is one.",
    ),
}
OUTSIDE_COMMANDS = dict.fromkeys(("mcp", "stdio"), "humanbase.cfo.commands.outside:command")
RUN_COMMANDS = {
    "cfo": (
        "humanbase.cfo.commands.run:command",
        "Have a scripted policy or a model play the CFO simulation.",
    ),
    "check": (
        "humanbase.cfo.commands.check:command",
        "Try a model with two calls, and estimate a run's cost.",
    ),
}
