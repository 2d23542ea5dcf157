"""What each column of a table holds, and its cells as numbers. Importing this loads Polars.

table = describe(frame).features()    # a pandas, Polars or Arrow frame
table.values, table.columns
new = apply(table.columns, other_frame)
"""

from swarmkit.columns.column import Column, Kind, StrayCell, TypedTable
from swarmkit.columns.reading import apply, describe

__all__ = ["Column", "Kind", "StrayCell", "TypedTable", "apply", "describe"]
