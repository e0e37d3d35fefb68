"""Benchmarks that are played in turns. One environment serves people, models and outside programs."""
