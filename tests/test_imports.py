"""No modules import each other in a circle, even from inside functions.

The order of the packages is held by import-linter, in pyproject.toml.
"""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import minesweeper_np as ms

ROOT = Path(ms.__file__).parent


def imported_names(node):
    if isinstance(node, ast.ImportFrom):
        for alias in node.names:
            yield f"{node.module}.{alias.name}"
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported_names(child)


def test_there_is_no_circle_of_imports():
    paths = {
        ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): path
        for path in ROOT.rglob("*.py")
    }
    imports = {
        module: {
            name if name in paths else name.rpartition(".")[0]
            for name in imported_names(ast.parse(path.read_bytes()))
        }
        for module, path in paths.items()
    }
    order = list(TopologicalSorter(imports).static_order())  # raises CycleError, with the circle
    assert order.index("minesweeper_np.core.checks") < order.index("minesweeper_np.game")
