"""Positions in, probabilities and moves out. Nothing here sees a hidden layout."""
