"""The fault harness: real processes on real files, hurt in every way that loses people's runs. POSIX only."""
