"""`python -m minesweeper_np`."""

from minesweeper_np.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
