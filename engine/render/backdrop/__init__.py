"""What lies beneath the points: coastlines, borders, and the user's own layers and images."""
