"""Optional dependencies."""

from importlib import import_module

from minesweeper_np.core.errors import MissingExtra

_MODULES = {
    "plot": ("matplotlib",),
    "gym": ("gymnasium",),
    "sb3": ("stable_baselines3",),
    "web": ("starlette", "uvicorn"),
    "inspect": ("inspect_ai",),
    "cluster": ("distributed",),
}


def require(extra: str) -> None:
    """Raise `MissingExtra`, with the command that mends it, unless `extra` is installed."""
    for module in _MODULES[extra]:
        try:
            import_module(module)
        except ImportError as error:
            raise MissingExtra(
                f"this needs {module}, from the {extra!r} extra: "
                f"run pip install {' '.join(_MODULES[extra])}"
            ) from error
