"""Whatever a camera sends gets a well-formed answer."""

import json
import math

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.facetrack_web.live.streaming import frame, jpeg_of, streaming
from tests.harness.system import PATIENCE

SMALL = jpeg_of("collins", 240, 180)
HEADER_BYTES = SMALL.index(b"\xff\xda") + 14


@st.composite
def damaged(draw):
    """A real JPEG with some bytes changed, mostly in its header, and perhaps cut short."""
    data = bytearray(SMALL)
    places = st.integers(0, HEADER_BYTES) | st.integers(0, len(SMALL) - 1)
    for place, value in draw(st.dictionaries(places, st.integers(0, 255), max_size=6)).items():
        data[place] = value
    return bytes(data[: draw(st.none() | places)])


sizes = st.sampled_from([(40, 40), (41, 300), (333, 47), (160, 120)])
pictures = st.just(SMALL) | damaged() | sizes.map(lambda size: jpeg_of("hopper", *size))
times = st.floats() | st.floats(0, 3)
messages = st.binary(max_size=40) | st.text(max_size=20) | st.builds(frame, times, pictures)


def not_json(constant):
    raise AssertionError(f"The answer holds {constant}.")


def test_any_message_is_answered_or_refused_and_the_camera_goes_on(product):
    log_length = len(product.server.log)
    with streaming(product, product.add_camera()) as source:
        source.show(SMALL)

        @settings(
            max_examples=80,
            derandomize=True,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        )
        @given(st.lists(messages | st.builds(frame, times, pictures), min_size=1, max_size=5))
        def send(sequence):
            for message in sequence:
                source.socket.send(message)
                answer = json.loads(source.socket.recv(PATIENCE), parse_constant=not_json)
                assert answer.get("error") in {None, "bad_frame"}
                assert all(math.isfinite(face["x"]) and face["w"] > 0 for face in answer["faces"])

        send()
        assert len(source.show(jpeg_of("collins"))["faces"]) == 1
    assert "Traceback" not in product.server.log[log_length:]
