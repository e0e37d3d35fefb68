"""The participant's app in a web browser, one process a tab."""
