"""People's turning sequences, and the pose eigenspaces that Celery builds from them."""
