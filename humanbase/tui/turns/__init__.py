"""The screens of a benchmark that is played in turns, made from its environment alone."""
