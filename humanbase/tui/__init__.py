"""The screens. They hold no rule: they send commands and draw replies."""
