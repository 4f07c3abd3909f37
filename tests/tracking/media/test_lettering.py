import pytest

from tracking.media.lettering import letter, shape

NAMES = [
    "Zoë O’Brien-Nguyễn",
    "Ελένη Жукова",
    "محمد عبد الله",
    "שרה כהן",
    "प्रिया क्षत्रिय",
    "李小龙 さくら 김민준",
    "สมชาย น้ำใส",
    "မြန်မာ ខ្មែរ தமிழ் বাংলা",
    "ሰላም Արամ ნინო",
    "<b>x</b> =1+1 😀",
]


def glyphs(text):
    return [
        (id(font), glyph)
        for font, glyph, _ in shape(text)
        if font.glyph_to_string(glyph) != "space"
    ]


@pytest.mark.parametrize("name", NAMES)
def test_every_letter_has_a_glyph_and_is_drawn(name):
    assert all(glyph for _, glyph in glyphs(name))
    ink = letter(name, 24)
    assert ink.shape[0] == 36
    assert 0.03 < (ink > 128).mean() < 0.5


def test_composed_and_decomposed_accents_look_alike():
    assert (letter("Zoë", 24) == letter("Zoe\u0308", 24)).all()


def test_arabic_letters_join():
    assert not set(glyphs("ههه")) & set(glyphs("ه"))


def test_a_devanagari_vowel_goes_before_its_consonant():
    assert glyphs("कि")[1] == glyphs("क")[0]


def test_right_to_left_text_is_ordered_around_numbers_and_latin_words():
    def apart(letters):
        return [glyph for each in letters for glyph in glyphs(each)]

    assert glyphs("אב") == apart("בא")
    assert glyphs("אב 12 xy") == apart("xy12בא")
    assert glyphs("xy אב 12 z") == apart("xy12באz")
