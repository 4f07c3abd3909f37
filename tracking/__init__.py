"""The vision library: arrays in, dataclasses out. It knows nothing of Django."""

import os

# ONNX Runtime's official builds report to Microsoft unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
