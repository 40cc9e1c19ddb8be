"""The exact counter of the layouts that fit a position. `counting` joins its stages."""
