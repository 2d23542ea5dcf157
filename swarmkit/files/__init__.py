"""Users' files: reading a table's features, and writing its rows back with their clusters."""

from swarmkit.files.dataset import Dataset
from swarmkit.files.loading import load
from swarmkit.files.model import Model
from swarmkit.files.output import (
    TABLE_SUFFIXES,
    check_destination,
    check_room,
    write_labelled,
)
from swarmkit.files.scaling import Scaling
from swarmkit.files.sources import open_table
from swarmkit.files.table import Table

__all__ = [
    "TABLE_SUFFIXES",
    "Dataset",
    "Model",
    "Scaling",
    "Table",
    "check_destination",
    "check_room",
    "load",
    "open_table",
    "write_labelled",
]
