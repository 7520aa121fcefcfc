"""The picture in the window: the plot, its gestures, and the cards that float over it."""
