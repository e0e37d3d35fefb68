"""The study as web pages. A benchmark's live screen is a terminal on such a page."""
