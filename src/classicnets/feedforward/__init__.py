"""Nets whose signals run from inputs to outputs."""
