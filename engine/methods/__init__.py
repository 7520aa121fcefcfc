"""The clustering and boundary methods, one folder each."""
