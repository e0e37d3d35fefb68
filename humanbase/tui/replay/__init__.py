"""Screens that play a recorded run again."""
