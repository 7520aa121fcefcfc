"""From a user's file to columns, and back out with labels."""
