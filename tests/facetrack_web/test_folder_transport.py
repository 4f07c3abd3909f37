from concurrent.futures import ThreadPoolExecutor

import pytest
from kombu import Connection

from facetrack_web.folder_transport import Transport


@pytest.fixture
def open_queue(settings, tmp_path):
    settings.FACETRACK_DATA = tmp_path
    return lambda name: Connection("folder://localhost", transport=Transport).SimpleQueue(
        name, True
    )


def drain(queue):
    return [message.payload for message in iter(lambda: queue.queue.get(no_ack=True), None)]


def test_each_queue_keeps_its_own_messages_in_order(open_queue):
    for number in range(6):
        open_queue("odd" if number % 2 else "even").put(number)
    assert open_queue("odd").qsize() == 3
    assert drain(open_queue("odd")) == [1, 3, 5]
    assert open_queue("even").clear() == 3


def test_of_several_readers_exactly_one_gets_a_message(open_queue):
    writer = open_queue("jobs")
    for number in range(60):
        writer.put(number)
    with ThreadPoolExecutor(3) as pool:
        shares = pool.map(drain, [open_queue("jobs") for _ in range(3)])
    assert sorted(number for share in shares for number in share) == list(range(60))
