"""From text as people write it to boards, whatever the format.

The steps are, in order: `decoding` makes UTF-8 of the bytes, `marks` replaces emoji, and `frames`,
`headings` and `body` take away what is not a cell. Then `tokens` and `grids` cut the rest into
cells, and `readings` finds out what the cells mean.
`regular` is a short cut for tidy text.
"""
