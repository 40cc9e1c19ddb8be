"""The players of many games at once: the built-in ones, and those that researchers write."""
