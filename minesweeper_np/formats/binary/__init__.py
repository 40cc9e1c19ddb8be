"""The formats that pack a board into bytes, a link or a game ID."""
