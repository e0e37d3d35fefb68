"""The CFO desk, and the screens before and after it."""
