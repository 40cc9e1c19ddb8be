"""Recorded games, in the five formats that the programs of competitive players write.

No format stores the moves. Each holds a layout and the events of the mouse, which its reader turns
into a `Tape`. `recording` plays the tape again, to find the moves and to score the game.
"""
