"""Boards written as text: grids, tables, JSON and lists of mines.

One rule reads a grid. List the readings of the whole file, check each against all that is known,
and take the only one that fits. `headings` lists the ways to tell the rows from what stands round
them, `grids` the ways to cut those rows into cells, and `readings` the meanings of the marks. Only
`readings` chooses.
"""
