"""Puzzles and optimisation problems: encode, decode, verify."""
