"""Text, pictures and plots."""
