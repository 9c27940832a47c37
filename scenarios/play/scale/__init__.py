"""Long campaigns: worker processes, a Dask cluster, and the journal from which they resume."""
