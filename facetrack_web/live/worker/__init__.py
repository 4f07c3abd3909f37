"""A tracking worker. It runs inside the web process, or as `manage.py tracker`."""
