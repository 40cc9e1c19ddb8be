"""The rules of the game. Nothing here does I/O."""
