"""Files that hold models and problems."""
