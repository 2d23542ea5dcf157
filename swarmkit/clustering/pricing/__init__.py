"""Kernels that price candidates under the built-in objectives, in full and move by move."""
