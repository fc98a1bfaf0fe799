"""Getting tasks done: run folders, the detached worker, and the only Dask."""
