"""Running many games: `runs` cuts them into chunks, and `workers` has those played."""
