"""The pipeline as a command, `gridlens-batch`."""
