"""The compiled half of the core. Importing it loads Numba, so nothing does until a run starts."""
