"""Playing many games at once: the strategies, their table, and the judge of their moves."""
