"""The commands that make the shipped weights. Nothing here is imported at run time."""
