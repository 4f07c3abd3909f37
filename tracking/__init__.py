"""The vision library: arrays in, dataclasses out. It knows nothing of Django."""
