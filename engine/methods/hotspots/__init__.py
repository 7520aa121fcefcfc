"""Hot spots: places with more points than their surroundings explain."""
