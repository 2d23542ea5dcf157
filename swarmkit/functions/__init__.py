"""Functions on a box as a Problem."""
