"""Layouts in bulk: making them, and measuring them."""
