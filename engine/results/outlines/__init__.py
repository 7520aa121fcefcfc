"""A valid polygon, with holes, around each cluster."""
