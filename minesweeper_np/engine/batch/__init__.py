"""Many games of one shape in one array."""
