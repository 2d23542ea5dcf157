"""Operators as parts: the built-in ones, and those that users write as functions."""
