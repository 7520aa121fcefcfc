"""Auto: clusters of any shape, size and density, with no settings."""
