"""Small samples, so that everything can be tried without a file."""
