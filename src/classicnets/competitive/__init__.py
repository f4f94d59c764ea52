"""Nets whose units compete for each example."""
