import io

import cv2
import numpy as np
import PIL.Image
import pytest

from tests.samples import SHARED, needs_shared
from tests.variants import PHOTOS, encode, pictures, save
from tracking.media import MediaError, frame_from_jpeg, open_footage, read_photo

[PICTURE] = pictures(1)
GREY = cv2.cvtColor(PICTURE, cv2.COLOR_BGR2GRAY)


def difference(first, second):
    return cv2.absdiff(first, second).mean()


@pytest.mark.parametrize("name", PHOTOS)
def test_every_kind_of_photo_gives_the_clean_picture(name, tmp_path):
    path = tmp_path / name
    path.write_bytes(PHOTOS[name](PICTURE))
    expected = cv2.cvtColor(GREY, cv2.COLOR_GRAY2BGR) if "grey" in name else PICTURE

    assert difference(read_photo(path), expected) < 4.5
    with open_footage(path) as footage:
        [frame] = footage
    assert footage.is_photo
    assert difference(frame.luma, GREY) < 3


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_broken_exif_does_not_spoil_a_photo():
    for exif in (b"Exif\0\0junk", b"Exif\0\0II*\0\xff\xff\xff\x7f"):
        assert difference(read_photo(io.BytesIO(save(PICTURE, "JPEG", exif=exif))), PICTURE) < 4.5


def test_what_is_transparent_becomes_white():
    bgra = cv2.cvtColor(PICTURE, cv2.COLOR_BGR2BGRA)
    bgra[:20, :, 3] = 0
    photo = read_photo(io.BytesIO(cv2.imencode(".png", bgra)[1]))
    assert (photo[:20] == 255).all()
    assert (photo[20:] == PICTURE[20:]).all()


def test_a_photo_can_be_read_at_a_smaller_size():
    large = cv2.resize(PICTURE, None, fx=5, fy=5)
    photo = read_photo(io.BytesIO(PHOTOS["orientation 6.jpg"](large)), longest=320)
    assert difference(photo, PICTURE) < 3


def test_an_open_file_is_rewound_and_stays_open():
    file = io.BytesIO(save(PICTURE, "PNG"))
    read_photo(file)
    assert file.read(4) == b"\x89PNG"


def test_an_animated_gif_is_a_video_and_its_first_picture_a_photo():
    later = [PIL.Image.fromarray(bgr[..., ::-1]) for bgr in pictures(3)[1:]]
    gif = io.BytesIO(save(PICTURE, "GIF", save_all=True, append_images=later, duration=100))
    with open_footage(gif) as footage:
        assert [frame.time for frame in footage] == pytest.approx([0, 0.1, 0.2])
    assert difference(read_photo(gif), PICTURE) < 4.5


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Dear diary", "not a photo"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 99 99\n", "not a photo"),
        (encode(pictures(2)), "not a photo"),
        (save(PICTURE, "JPEG")[:3000], "broken or cut short"),
        (save(PICTURE[:4, :4], "PNG"), "too small"),
    ],
    ids=["empty", "text", "postscript", "video", "cut", "tiny"],
)
def test_a_refusal_names_the_cause(content, cause):
    with pytest.raises(MediaError, match=cause):
        read_photo(io.BytesIO(content))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", [name for name in PHOTOS if "orientation" not in name])
def test_damage_gives_a_picture_or_a_refusal(name):
    whole, random = PHOTOS[name](PICTURE[60:124, 50:114]), np.random.default_rng(0)
    for _ in range(12):
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[random.integers(0, 400, 4)] = random.integers(0, 256, 4)
        try:
            assert read_photo(io.BytesIO(damaged)).shape[2] == 3
        except MediaError as refusal:
            assert str(refusal).startswith("The ")


def test_a_camera_frame_has_luma_and_colour():
    frame = frame_from_jpeg(memoryview(save(PICTURE, "JPEG", quality=95)), 1.5)
    assert frame.time == 1.5
    assert difference(frame.luma, GREY) < 2
    assert difference(frame.bgr, PICTURE) < 3


@pytest.mark.parametrize("data", [b"", b"\xff\xd8\xff", save(PICTURE, "PNG")], ids=len)
def test_a_camera_frame_must_be_a_jpeg(data):
    with pytest.raises(MediaError):
        frame_from_jpeg(data, 0)


@needs_shared
def test_real_photos():
    folder = SHARED / "data/awkward"
    turned, upright = (read_photo(folder / f"portrait{n}.jpg") for n in ("-orientation-6", ""))
    assert difference(turned[..., 1], cv2.cvtColor(upright, cv2.COLOR_BGR2GRAY)) < 8
    assert read_photo(folder / "IMG_2682.heic").shape == (3024, 4032, 3)
