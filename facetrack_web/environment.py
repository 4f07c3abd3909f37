"""What must be settled in a process before Django, NumPy or OpenCV load."""

import os

_THREAD_POOL_SIZES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)


def prepare_process() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "facetrack_web.settings")
    os.environ["CELERY_CONFIG_MODULE"] = "facetrack_web.celery_config"
    # The matrices are tiny, and an idle pool spins on the cores that the cameras need.
    for name in _THREAD_POOL_SIZES:
        os.environ.setdefault(name, "1")
