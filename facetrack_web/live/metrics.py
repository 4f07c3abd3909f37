"""Prometheus metrics. Every web process hears every tracker, so any one of them reports all."""

from collections.abc import Callable, Iterator
from itertools import accumulate

from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from facetrack_web.live.messages import DELAY_BOUNDS, TrackerStatus
from facetrack_web.live.relay.switchboard import switchboard

_Family = type[CounterMetricFamily] | type[GaugeMetricFamily]

_OF_EACH_TRACKER: list[tuple[_Family, str, str, Callable[[TrackerStatus], float]]] = [
    (CounterMetricFamily, "frames", "Frames answered.", lambda s: sum(s["delay_counts"])),
    (CounterMetricFamily, "frames_dropped", "Frames that gave way.", lambda s: s["drops_total"]),
    (GaugeMetricFamily, "cameras", "Cameras that are streaming.", lambda s: len(s["cameras"])),
    (
        GaugeMetricFamily,
        "tracks",
        "Faces that are being tracked.",
        lambda s: sum(camera["tracks"] for camera in s["cameras"]),
    ),
    (GaugeMetricFamily, "tracker_busy", "The share of time spent on frames.", lambda s: s["busy"]),
]


class LiveCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        statuses = switchboard.roster.statuses()
        yield GaugeMetricFamily("facetrack_trackers", "Trackers that are running.", len(statuses))
        for kind, name, description, read in _OF_EACH_TRACKER:
            family = kind(f"facetrack_{name}", description, labels=["tracker"])
            for status in statuses:
                family.add_metric([status["name"]], read(status))
            yield family
        yield _delays(statuses)


def _delays(statuses: list[TrackerStatus]) -> Metric:
    family = HistogramMetricFamily(
        "facetrack_frame_delay_seconds", "From a frame's arrival to its answer.", labels=["tracker"]
    )
    bounds = [str(bound).replace("inf", "+Inf") for bound in DELAY_BOUNDS]
    for status in statuses:
        buckets = list(zip(bounds, accumulate(status["delay_counts"]), strict=True))
        family.add_metric([status["name"]], buckets, status["delay_total"])
    return family
