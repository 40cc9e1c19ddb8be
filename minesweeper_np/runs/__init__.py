"""Runs of many games: handing them to workers, and the results and checkpoints they leave."""
