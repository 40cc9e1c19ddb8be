"""The formats that people read and write by hand."""
