"""Saved work: what a project holds, its file format, and opening and saving it."""
