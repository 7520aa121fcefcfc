"""The window. It draws and edits; everything about clusters is computed in the engine."""
