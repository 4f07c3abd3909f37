"""The web application: Django settings, the ASGI server, Celery and one app for each use."""
