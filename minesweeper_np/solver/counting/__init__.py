"""The exact counter of the layouts that fit a position. `constraints` joins its stages."""
