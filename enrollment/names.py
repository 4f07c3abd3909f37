"""People's names: kept as written, in any script."""

import unicodedata

from enrollment.errors import Refusal

MAX_NAME_LENGTH = 200
_ACCENTS = dict.fromkeys(range(0x300, 0x370))


def clean_name(written: str) -> str:
    """The composed form, so that a name from a macOS file equals the same name typed."""
    name = unicodedata.normalize("NFC", written).strip()
    kinds = {unicodedata.category(character) for character in name}
    if "Cs" in kinds:
        raise Refusal("The name is not valid UTF-8 text.")
    if kinds & {"Cc", "Zl", "Zp"}:
        raise Refusal("The name holds a line break or a control character.")
    if kinds <= {"Cf", "Zs"}:
        raise Refusal("The name is empty.")
    if len(name) > MAX_NAME_LENGTH:
        raise Refusal(f"The name is too long: the limit is {MAX_NAME_LENGTH} characters.")
    return name


def search_key(text: str) -> str:
    """Without case or accents. SQLite by itself ignores case in ASCII only."""
    return unicodedata.normalize("NFKD", text).casefold().translate(_ACCENTS).replace("’", "'")
