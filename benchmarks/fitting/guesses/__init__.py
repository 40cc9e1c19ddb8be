"""The training of the network with which "best" weighs its guesses."""
