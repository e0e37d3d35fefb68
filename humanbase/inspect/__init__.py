"""Any Inspect task as a benchmark. The player takes the place of the task's main model."""
