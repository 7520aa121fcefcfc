"""GRPC: cut the cells at density thresholds, and connect those that touch."""
