"""The linked browser: one Chromium, a fresh recorded context for each attempt, and a companion window."""

BROWSER_VARIABLE = "HUMANBASE_BROWSER"
