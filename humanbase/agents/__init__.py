"""Models and outside programs, as clients of the one door."""
