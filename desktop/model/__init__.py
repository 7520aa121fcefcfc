"""The open work and what is derived from it. No widgets."""
