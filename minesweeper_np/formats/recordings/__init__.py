"""Recorded games, in the five formats that the programs of competitive players write.

No format stores the moves. Each holds a layout and the events of the mouse, which its module reads
into a `Tape`. `mouse` plays the tape again to find the moves, and `recording` scores the game.
"""
