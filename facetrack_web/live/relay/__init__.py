"""The web side of the live path: it passes frames to trackers, and results to sockets."""
