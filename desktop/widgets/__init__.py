"""Small building blocks for panels and dialogs."""
