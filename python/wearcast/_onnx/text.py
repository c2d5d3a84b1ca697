"""Categories and comparisons of text. ONNX has no order of strings, but it has regular expressions."""

import re
from collections.abc import Sequence

import numpy as np

from .graph import ML, Value, doubles, ints

# As in io/cells/cells.cpp.
USUAL_GAPS = (
    *("na", "nan", "-nan", "nat", "n/a", "n.a.", "#n/a", "#na", "#nv", "<na>", "null", "\\n"),
    *("<missing>", "<undefined>", "#n/a n/a", "1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan"),
)
SPACES = r"[ \t\x{a0}]*"


def _escaped(text: str) -> str:
    return "".join(rf"\x{{{ord(letter):x}}}" for letter in text)


def position_among(
    values: Value, levels: Sequence[str] | Sequence[float], positions: Sequence[int] = ()
) -> Value:
    """Each value's position among distinct texts or numbers, or a gap. By default they count from 0."""
    positions = positions or range(len(levels))
    if isinstance(levels[0], str):
        keys = {"keys_strings": list(levels), "values_int64s": ints(positions)}
        found = values.op("LabelEncoder", domain=ML, default_int64=-1, **keys).cast()
        return (found < 0).choose(np.nan, found)
    return values.op(
        "LabelEncoder",
        domain=ML,
        keys_tensor=doubles(levels),
        values_tensor=doubles(positions),
        default_tensor=doubles([np.nan]),
    )


def level_of(texts: Value, levels: Sequence[str]) -> Value:
    """Each text's position among the levels, or a gap. As in `predict`, a level 3 may be written 3.0."""
    positions = {level: place for place, level in enumerate(levels)}
    for place, level in enumerate(levels):
        if whole := re.fullmatch(r"(-?[0-9]+)(\.0)?", level):
            positions.setdefault(whole[1] if whole[2] else f"{level}.0", place)
    return position_among(texts, list(positions), list(positions.values()))


def is_gap(texts: Value, marks: Sequence[str]) -> Value:
    """`marks` are those of the option `missing`. An empty one turns the usual spellings off."""
    words = [*marks, *(() if "" in marks else USUAL_GAPS)]
    return texts.op("RegexFullMatch", pattern=f"(?i){SPACES}({'|'.join(map(_escaped, words))})?{SPACES}")


def order(texts: Value, other: str) -> Value:
    """-1, 0 or 1, as each text is before, the same as or after the other in byte order."""
    # An earlier text has a part of the other's start, and then ends or goes on with a lower letter.
    earlier = "|".join(
        rf"{_escaped(other[:k])}([^{_escaped(letter)}-\x{{10ffff}}].*)?" for k, letter in enumerate(other)
    )
    is_earlier = texts.op("RegexFullMatch", pattern=f"(?s){earlier}")
    return texts.equals(np.array([[other]], dtype=object)).choose(0, is_earlier.choose(-1, 1))
