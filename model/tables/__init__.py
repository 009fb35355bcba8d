"""Users' tables, as people really save them."""

from model.tables.table import Table, TableSource, read_table

__all__ = ["Table", "TableSource", "read_table"]
