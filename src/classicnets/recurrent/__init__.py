"""Nets that settle into states of low energy."""
