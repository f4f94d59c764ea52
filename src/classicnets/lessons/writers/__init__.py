"""A `Sheet` in each format. Whatever text came from a user stays text in all of them."""
