"""Sparse storage: time and memory follow the mines and the moves, never the area or a side."""
