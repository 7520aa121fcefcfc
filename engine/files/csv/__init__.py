"""Delimited text: its own kernels, for exact line numbers and byte-exact export."""
