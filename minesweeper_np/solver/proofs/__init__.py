"""Proofs that a cell is safe or a mine, and how hard they are to see. Start at `proof.py`."""
