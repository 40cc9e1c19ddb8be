"""The learned value of a guess: what a small network is told, and the network itself."""
