"""The plot, and everything drawn over it."""
