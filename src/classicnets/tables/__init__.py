"""Tables as people save them, read and written."""

from classicnets.tables.reading import open_table, read_table
from classicnets.tables.table import Table

__all__ = ["Table", "open_table", "read_table"]
