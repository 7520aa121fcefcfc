"""DBSCAN, exact, on a grid of sorted cells."""
