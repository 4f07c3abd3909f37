"""A backend that fails on any mix-up of host and device, as a GPU would, but needs none."""

import array_api_strict
import numpy as np

from tracking.backend import Backend


class StrictBackend(Backend):
    def __init__(self):
        super().__init__(array_api_strict, array_api_strict.Device("device1"))

    def download(self, array):
        return np.asarray(array.to_device(array_api_strict.Device("CPU_DEVICE")))


STRICT = StrictBackend()
