"""Boundary points: BGN as in its paper, and a robust rule that adds a significance test."""
