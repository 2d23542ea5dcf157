"""Centres that are rows: their objective, their spaces, and the kernels of both."""
