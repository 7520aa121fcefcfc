"""Compiling kernels, spreading them over cores, and reporting their progress."""
