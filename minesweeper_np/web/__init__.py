"""The game in a browser: a small JSON server over `Game`, and the static page that draws it."""
