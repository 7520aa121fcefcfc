"""From a result to pixels, for the window and for figures alike."""
