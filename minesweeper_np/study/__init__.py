"""Many games: generation, statistics, simulation and comparison."""
