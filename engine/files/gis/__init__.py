"""Layers for a GIS: reading points, writing points and polygons, and reference systems."""
