"""What a run found, and everything derived from it."""
