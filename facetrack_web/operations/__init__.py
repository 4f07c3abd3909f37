"""Running an installation: serving, workers, health, metrics, backup and restore."""
