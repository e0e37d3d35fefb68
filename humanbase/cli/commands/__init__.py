"""The commands that belong to no one benchmark, each with its place and its line of help."""

COMMANDS = {
    "check-benchmark": (
        "humanbase.cli.commands.check:command",
        "Say what is wrong with a benchmark of your own.",
    ),
    "compare": (
        "humanbase.cli.commands.compare:command",
        "Compare people with models and scripted policies, with intervals and a verdict.",
    ),
    "console": ("humanbase.cli.commands.console:command", "Set up and run a study in one app."),
    "demo": (
        "humanbase.cli.commands.demo:command",
        "Take a five-minute tour, and play against a language model.",
    ),
    "deploy": (
        "humanbase.cli.commands.deploy:command",
        "Put the study at a public HTTPS link, on this Debian or Ubuntu server.",
    ),
    "export": (
        "humanbase.cli.commands.export:command",
        "Write the record as pseudonymous files for other programs, or as a public data release.",
    ),
    "mcp": ("humanbase.cli.commands.outside:mcp", "Let an agent harness play over MCP."),
    "replay": ("humanbase.cli.commands.replay:command", "Step through a run, or two side by side."),
    "report": (
        "humanbase.cli.commands.report:command",
        "Write the results as one HTML page, with the tables beside it as Markdown and LaTeX.",
    ),
    "run": ("humanbase.cli.commands.run:command", "Let a model or a scripted policy play."),
    "serve": ("humanbase.cli.commands.serve:command", "Let participants take part in a web browser."),
    "stdio": ("humanbase.cli.commands.outside:stdio", "Let a program play in lines of JSON."),
    "study": ("humanbase.cli.commands.study:command", "Set up, watch and manage a study."),
}
