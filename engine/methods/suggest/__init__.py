"""How GECM and GRPC choose settings: try many on a sample, and keep the best supported."""
