"""How GECM and GRPC choose settings: try many on a sample, and keep the one most others agree with."""
