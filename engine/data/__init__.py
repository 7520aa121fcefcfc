"""From a table's columns to points in a measured space."""
