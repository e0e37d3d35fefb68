"""The dark and light themes. Colour only ever repeats what a word or a sign already says."""

from textual.theme import Theme

# The greys have little hue: a 256-colour terminal would turn bluer ones into teal.
DARK = Theme(
    name="humanbase-dark",
    dark=True,
    primary="#6cb2f0",
    secondary="#63c7b8",
    accent="#f0c060",
    success="#7fcf8f",
    warning="#f0c060",
    error="#f58a82",
    foreground="#e4e6e9",
    background="#16181c",
    surface="#1f2227",
    panel="#363c46",
    variables={"quiet": "#9da5b1", "rule": "#4c5460", "button-focus-text-style": "bold reverse"},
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
    foreground="#1f2227",
    background="#fbfbfb",
    surface="#efeff0",
    panel="#dadde1",
    variables={"quiet": "#5a626e", "rule": "#adb3bc", "button-focus-text-style": "bold reverse"},
)
