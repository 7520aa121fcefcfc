"""The view in three dimensions: a projection, applied between composing and rasterising."""
