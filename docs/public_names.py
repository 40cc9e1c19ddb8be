"""A MkDocs hook that puts the docstring of every public name on the page `docstrings.md`."""

import ast
from pathlib import Path

STUB = Path(__file__).parents[1] / "minesweeper_np" / "__init__.pyi"
MARKER = "<!-- the public names -->"


def on_page_markdown(markdown, **_):
    imports = [node for node in ast.parse(STUB.read_text()).body if type(node) is ast.ImportFrom]
    modules = {alias.name: node.module for node in imports for alias in node.names}
    names = sorted(modules, key=str.lower)
    return markdown.replace(MARKER, "\n\n".join(f"::: {modules[name]}.{name}" for name in names))
