"""How soon `serve` answers, and how soon Ctrl-C ends it: python -m benchmarks.startup

The engine is chosen as usual, with FACETRACK_ENGINE and FACETRACK_MODELS.
"""

import re
import signal
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil

from tests.harness.product import Product
from tests.harness.system import wait_until

STARTS = 4


def time_one_start(product: Product) -> str:
    started = time.perf_counter()
    server = product.start().server
    product.client().get("/login/").raise_for_status()
    ready = time.perf_counter() - started
    cpu = sum(psutil.Process(server.pid).cpu_times()[:2])

    wait_until(lambda: len(server.children()) == 2, "the workers")
    time.sleep(3)  # Until they are idle.
    interrupted = time.perf_counter()
    server.send_signal(signal.SIGINT)
    server.wait()
    stopped = time.perf_counter() - interrupted
    return f"login page after {ready:.1f} s ({cpu:.1f} s of CPU); Ctrl-C takes {stopped:.1f} s"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, closing(Product(Path(folder))) as product:
        for number in range(STARTS):
            print("Later start:" if number else "First start:", time_one_start(product))
        print(*re.findall("Engine: .*", product.server.log))


if __name__ == "__main__":
    main()
