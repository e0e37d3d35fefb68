"""The way of an invited person through a study, whatever its benchmarks. It draws nothing."""
