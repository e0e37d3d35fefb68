"""The dark and light themes. Colour only ever repeats what a word or a sign already says."""

from textual.theme import Theme

DARK = Theme(
    name="humanbase-dark",
    dark=True,
    primary="#6cb2f0",
    secondary="#63c7b8",
    accent="#f0c060",
    success="#7fcf8f",
    warning="#f0c060",
    error="#f58a82",
    foreground="#e2e8f0",
    background="#10161f",
    surface="#18212d",
    panel="#2b3a4e",
    variables={"quiet": "#9aa9bc", "rule": "#41536a", "button-focus-text-style": "bold reverse"},
)

LIGHT = Theme(
    name="humanbase-light",
    dark=False,
    primary="#175c9e",
    secondary="#12756a",
    accent="#8f5a00",
    success="#1c6e35",
    warning="#8f5a00",
    error="#b3261e",
    foreground="#1a2330",
    background="#fbfaf7",
    surface="#f1efe9",
    panel="#d8dee6",
    variables={"quiet": "#556273", "rule": "#aab4c0", "button-focus-text-style": "bold reverse"},
)
