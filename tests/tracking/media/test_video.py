import io
import socket
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from tests.samples import SHARED, needs_shared
from tests.variants import RATE, VIDEOS, encode, pictures, resizing_clip, save
from tracking.media import MediaError, open_footage, open_video
from tracking.media.replay import frames_of

CLIP = pictures(10)


def read(source):
    with open_footage(io.BytesIO(source) if isinstance(source, bytes) else source) as footage:
        return footage, list(footage)


@pytest.mark.parametrize("name", VIDEOS)
def test_every_kind_of_video_gives_the_clean_frames(name, tmp_path):
    path = tmp_path / name
    path.write_bytes(VIDEOS[name](CLIP))
    footage, frames = read(path)

    assert [frame.time for frame in frames] == pytest.approx(np.arange(10) / RATE, abs=1e-3)
    assert footage.warning == ""
    width, height = footage.size
    assert (width, height) == ((319, 239) if "odd" in name else (320, 240))
    for frame, clean in zip(frames, CLIP, strict=True):
        clean = clean[:height, :width]
        assert cv2.absdiff(frame.bgr, clean).mean() < 4
        grey = cv2.cvtColor(clean, cv2.COLOR_BGR2GRAY)
        assert np.corrcoef(frame.luma.ravel(), grey.ravel())[0, 1] > 0.98


def test_ordinary_luma_is_the_decoders_own_memory():
    _, [frame, *_] = read(encode(CLIP))
    assert not frame.luma.flags.owndata
    assert not frame.luma.flags.writeable


@pytest.mark.parametrize("container", ["mp4", "matroska", "mpegts", "avi", "asf"])
def test_a_variable_rate_keeps_its_true_times(container):
    codec = {"avi": "mpeg4", "asf": "wmv2"}.get(container, "libx264")
    times = [0, 0.02, 0.04, 0.5, 0.533, 0.6, 2.0, 2.1, 2.11, 5.0]
    footage, frames = read(encode(CLIP, container, codec, times=times))
    assert [frame.time for frame in frames] == pytest.approx(times, abs=1e-3)
    assert footage.warning == ""


def test_the_pixels_shape_may_change_with_the_size():
    narrow = [cv2.resize(picture, (160, 240)) for picture in CLIP]
    _, frames = read(encode(narrow, "mpegts", aspect=Fraction(2)) + encode(CLIP, "mpegts"))
    assert [frame.luma.shape for frame in frames] == [(240, 320)] * 20


def test_a_broadcast_whose_clock_wraps_around_is_whole():
    footage, frames = read(encode(CLIP, "mpegts", muxing={"output_ts_offset": "95443.5"}))
    assert (frames[-1].time, footage.warning) == (pytest.approx(9 / RATE), "")


def test_progress_rises_evenly_through_recordings_that_were_joined():
    with open_video(io.BytesIO(encode(CLIP, "mpegts") * 100)) as video:
        shares = [video.progress for _ in video]
    assert shares[100::200] == pytest.approx([0.1, 0.3, 0.5, 0.7, 0.9], abs=0.05)


def test_a_spliced_stream_changes_size_and_its_time_goes_on():
    _, frames = read(resizing_clip(CLIP))
    assert [frame.bgr.shape[1] for frame in frames] == [320] * 5 + [480] * 5
    assert [frame.time for frame in frames] == pytest.approx(np.arange(10) / RATE)


@pytest.mark.parametrize(
    ("container", "codec", "muxing"),
    [
        ("mp4", "libx264", {"movflags": "frag_keyframe+empty_moov"}),
        ("matroska", "libx264", {}),
        ("webm", "libvpx", {}),
        ("avi", "mpeg4", {}),
        ("asf", "wmv2", {}),
        ("mpegts", "libx264", {}),
        ("mpeg", "mpeg2video", {}),
    ],
)
def test_a_file_that_is_cut_short_gives_its_start_and_says_so(container, codec, muxing):
    noise = np.random.default_rng(0).integers(0, 30, (40, *CLIP[0].shape), np.uint8)
    whole = encode([cv2.add(CLIP[0], each) for each in noise], container, codec, muxing=muxing)
    footage, frames = read(whole[: len(whole) * 6 // 10])
    assert 5 < len(frames) < 35
    assert "cut short" in footage.warning


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Dear diary,\n" * 500, "not a video"),
        (np.random.default_rng(0).bytes(50_000), "not a video"),
        (encode(CLIP)[:4000], "cut short"),
        (encode([], "mp4", sound=0.2), "audio only"),
        (encode([], "wav", sound=0.2), "audio only"),
        (encode([], "adts", sound=0.5), "audio only"),
        (save(CLIP[0], "JPEG"), "a photo, not a video"),
    ],
    ids=["empty", "text", "noise", "no index", "m4a", "wav", "aac", "photo"],
)
def test_a_refusal_names_the_cause(content, cause):
    with pytest.raises(MediaError, match=cause), open_video(io.BytesIO(content)):
        pass


def test_an_mp4_with_its_index_first_can_be_read_when_cut_short(tmp_path):
    path = tmp_path / "cut.mp4"
    with (
        av.open(io.BytesIO(encode(pictures(80)))) as source,
        av.open(path, "w", options={"movflags": "faststart"}) as target,
    ):
        stream = target.add_stream_from_template(source.streams.video[0])
        for packet in filter(lambda packet: packet.size, source.demux()):
            packet.stream = stream
            target.mux(packet)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    footage, frames = read(path)
    assert 5 < len(frames) < 75
    assert "cut short" in footage.warning


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    for path in (tmp_path / "missing.mp4", tmp_path):
        with pytest.raises(MediaError, match="cannot be read"):
            read(path)


PLAYLISTS = {
    "list.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{target}\n#EXT-X-ENDLIST\n",
    "list.ffconcat": "ffconcat version 1.0\nfile {target}\n",
    "list.mpd": (
        '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" type="static"><Period>'
        '<AdaptationSet mimeType="video/mp4"><Representation id="1"><BaseURL>{target}</BaseURL>'
        "</Representation></AdaptationSet></Period></MPD>"
    ),
}


@pytest.mark.parametrize("name", PLAYLISTS)
def test_a_playlist_makes_the_decoder_open_nothing(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.ts").write_bytes(encode(CLIP, "mpegts"))
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for target in ("other.ts", f"http://127.0.0.1:{server.getsockname()[1]}/other.ts"):
            (tmp_path / name).write_text(PLAYLISTS[name].format(target=target))
            with pytest.raises(MediaError, match="playlist"):
                read(tmp_path / name)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    "name", ["clean.mp4", "with sound.MOV", "long sound.mkv", "mpeg4.avi", "broadcast.ts"]
)
def test_damage_gives_frames_in_order_or_a_refusal(name):
    whole, random = VIDEOS[name](CLIP), np.random.default_rng(1)
    for _ in range(25):
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[random.integers(-1200, 1200, 12)] = random.integers(0, 256, 12)
        try:
            _, frames = read(damaged.tobytes())
        except MediaError as refusal:
            assert str(refusal).startswith("The ")
        else:
            assert (np.diff([frame.time for frame in frames]) > 0).all()
            assert frames[-1].bgr.shape[:2] == frames[-1].luma.shape


@pytest.mark.parametrize("name", ["clean.mp4", "long sound.mkv", "mpeg4.avi", "broadcast.ts"])
def test_rows_find_their_frames_again(name):
    content = VIDEOS[name](pictures(270) if "mp4" in name else pictures(30))
    _, frames = read(content)
    wanted = [frames[index] for index in (-9, -8, -8, -1)]
    rows = np.array([(frame.time,) for frame in wanted], [("time", float)])
    found = [frame for frame, _ in frames_of(io.BytesIO(content), rows)]
    assert all((a.luma == b.luma).all() for a, b in zip(found, wanted, strict=True))


@needs_shared
@pytest.mark.parametrize(
    ("name", "size", "count"),
    [
        ("sideways movie.mov", (480, 640), 25),
        ("vertical_video_from_iphone.mov", (1080, 1920), 36),
        ("chrome57.webm", (640, 480), 185),
        ("Zhling_1280x720.264", (1280, 720), 19),
    ],
)
def test_real_videos(name, size, count):
    footage, frames = read(SHARED / "data/awkward" / name)
    assert (footage.size, len(frames), footage.warning) == (size, count, "")
