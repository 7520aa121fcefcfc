"""From a result to pixels and figure files, for the window and the batch command alike."""
