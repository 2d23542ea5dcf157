"""Work in other processes, or on a Dask cluster."""
