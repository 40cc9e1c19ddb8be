"""What a run leaves behind: its settings, its scores, and the files that hold them."""
