"""From columns to points in a measured space, and the grid over them."""
