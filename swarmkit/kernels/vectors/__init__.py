"""Vectors of 32 numbers, and rows stored in blocks to suit them."""
