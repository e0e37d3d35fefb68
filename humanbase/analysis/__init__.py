"""From the record to figures. Nothing here writes to the study or runs a benchmark."""
