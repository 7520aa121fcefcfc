"""The few things that need a window of their own."""
