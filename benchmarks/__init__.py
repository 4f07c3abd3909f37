"""Measurements of speed and accuracy. Run each as `python -m benchmarks.NAME`."""

import tracking  # noqa: F401  It turns ONNX Runtime's telemetry off, before a peer loads it.
