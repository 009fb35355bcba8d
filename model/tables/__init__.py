"""Users' tables, as people really save them."""

from model.tables.doubts import Doubt
from model.tables.table import Table, TableSource, read_table

__all__ = ["Doubt", "Table", "TableSource", "read_table"]
