"""The programs that make the fitted numbers of the package, each from seeds in one command."""
