"""The words of the game and the small tools that every other package uses."""
