"""Prometheus metrics."""

from collections.abc import Iterator

from django.apps import apps
from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from enrollment.jobs import Job, Status
from facetrack_web.celery_config import task_queues
from facetrack_web.live.metrics import LiveCollector


class QueueCollector(Collector):
    """Counts rows, not messages: the rows are the jobs."""

    def collect(self) -> Iterator[Metric]:
        depth = GaugeMetricFamily("facetrack_queue_depth", "Jobs that wait.", labels=["queue"])
        running = GaugeMetricFamily("facetrack_jobs_running", "Jobs under way.", labels=["queue"])
        kinds = [model for model in apps.get_models() if issubclass(model, Job)]
        for queue in task_queues:
            tables = [kind._base_manager for kind in kinds if kind.queue == queue]
            for gauge, status in ((depth, Status.QUEUED), (running, Status.RUNNING)):
                gauge.add_metric([queue], sum(t.filter(status=status).count() for t in tables))
        return iter([depth, running])


def exposition() -> bytes:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(QueueCollector())
    registry.register(LiveCollector())
    return generate_latest(registry)
