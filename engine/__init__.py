"""Clustering and boundary detection on grids. Nothing here imports Qt."""

if __name__ != "gridlens.engine":
    # A second import name would poison the kernel cache.
    raise ImportError("Import this package as gridlens.engine.")
