"""The Celery application. It finds its tasks in each app's `tasks.py`."""

from celery import Celery

from facetrack_web.environment import prepare_process

prepare_process()

app = Celery("facetrack")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()  # Otherwise only this thread would send tasks through it.
