"""The Celery application of the workers. It finds its tasks in each app's `tasks.py`."""

from celery import Celery
from celery.signals import worker_ready

from facetrack_web.environment import prepare_process
from facetrack_web.operations.housekeeping import start_housekeeping

prepare_process()

app = Celery("facetrack")
app.autodiscover_tasks()
app.set_default()
worker_ready.connect(start_housekeeping)
