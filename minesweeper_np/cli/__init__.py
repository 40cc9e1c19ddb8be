"""The `minesweeper-np` command: argument parsing and printing only."""
