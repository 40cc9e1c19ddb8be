"""A fast Minesweeper engine, solver and simulator on NumPy and SciPy.

The public names are listed once, in `__init__.pyi`. Each is imported on first use, so that a
command pays only for the parts that it runs.
"""

import ast
import pkgutil
from importlib import import_module

__version__ = "0.3.0"

_MODULE_OF = {
    alias.name: statement.module
    for statement in ast.parse(pkgutil.get_data(__name__, "__init__.pyi")).body
    if isinstance(statement, ast.ImportFrom)
    for alias in statement.names
}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_MODULE_OF[name]), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
