"""Labelled positions from seeded play, and the encodings that a network learns them from."""
