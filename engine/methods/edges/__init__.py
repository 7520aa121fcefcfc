"""What the boundary methods share: the flat sheet they work on, refinement, and the trace."""
