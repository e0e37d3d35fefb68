"""The way of an invited person through a study, joined to the two benchmarks. It draws nothing."""
