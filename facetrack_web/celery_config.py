"""Celery's settings. It finds them through CELERY_CONFIG_MODULE, and only once it is used."""

from django.conf import settings

if settings.REDIS_URL:
    broker_url = settings.REDIS_URL
    broker_transport_options = {"socket_connect_timeout": 2}
else:
    broker_url = "folder://localhost"
    broker_transport = "facetrack_web.folder_transport:Transport"
broker_connection_max_retries = None

task_default_queue = "default"
task_queues = {name: {"exchange": name, "routing_key": name} for name in ("default", "videos")}
task_ignore_result = True

# One job at a time in each process, and no fork: CUDA does not survive one.
worker_pool = "solo"
worker_concurrency = 1
worker_prefetch_multiplier = 1
worker_enable_remote_control = False
worker_hijack_root_logger = False
