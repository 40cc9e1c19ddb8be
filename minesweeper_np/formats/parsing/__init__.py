"""From text as people write it to grids of cells, whatever the format."""
