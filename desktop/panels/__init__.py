"""The controls around the canvas. Each talks to the document, never to another panel."""
