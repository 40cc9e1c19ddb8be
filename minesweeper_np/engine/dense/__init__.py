"""Dense storage: one byte per cell, and floods whose cost follows the opening."""
