"""Hooks that put the docstring of every public name on the site's page `docstrings.md`."""

import ast
import re
from pathlib import Path

import griffe

STUB = Path(__file__).parents[1] / "minesweeper_np" / "__init__.pyi"
MARKER = "<!-- the public names -->"
OPTIONS = {"Topology": "\n    options: {members: false, inherited_members: false}"}  # all internal
EXAMPLE = re.compile(r"^>>>.*(?:\n.+)*", re.MULTILINE)


class FenceExamples(griffe.Extension):
    """Markdown would take the `>>>` of an example for a quotation."""

    def on_instance(self, *, obj, **_):
        if obj.docstring:
            obj.docstring.value = EXAMPLE.sub(r"```pycon\n\g<0>\n```", obj.docstring.value)


def on_page_markdown(markdown, **_):
    imports = [node for node in ast.parse(STUB.read_text()).body if type(node) is ast.ImportFrom]
    modules = {alias.name: node.module for node in imports for alias in node.names}
    names = sorted(modules, key=str.lower)
    entries = (f"::: {modules[name]}.{name}{OPTIONS.get(name, '')}" for name in names)
    return markdown.replace(MARKER, "\n\n".join(entries))
