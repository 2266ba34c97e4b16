"""The one spelling in which names are compared, by functions and by the model alike."""

import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType

import polars as pl

from modeling.changes import differing

NO_ABBREVIATIONS: Mapping[str, str] = MappingProxyType({})

# Scripts whose words are not delimited by spaces. Each of their characters is a token, so a
# phrase of tokens is a substring. The long vowel mark ー belongs to no single script.
UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Bopomofo}\p{Thai}\p{Lao}\p{Khmer}"
    r"\p{Myanmar}\p{Tibetan}\p{Yi}\p{Tai_Tham}\p{Javanese}\p{Balinese}"
)
LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]"
TOKEN = rf"{LETTER}+|\S"

# These go first, because NFKC would turn ´ into a space and an accent, and glue ™ to its word.
_SYMBOLS = {
    **dict.fromkeys("’‘‛ʼʻʹ`｀´′׳", "'"),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict.fromkeys("“”„", '"'),
    **dict.fromkeys("™℠\u200b", " "),
}
_LETTERS = {"i\u0307": "i", "ı": "i", "ß": "ss", "ς": "σ", "ð": "đ"}
# Vietnamese writes the tone of oa, oe and uy on either vowel. PhoBERT was trained on the second.
_TONES = {
    unicodedata.normalize("NFC", first + tone + second): unicodedata.normalize(
        "NFC", first + second + tone
    )
    for first, second in ("oa", "oe", "uy")
    for tone in "\u0300\u0301\u0303\u0309\u0323"
}
_INVISIBLE = r"[\p{Cf}\p{Variation_Selector}\u0640[\p{Cc}--\s]]"
# Marks that writers may leave out. Those of kana, Thai and Indic scripts are part of the letter.
_ACCENTS = r"[\u0300-\u036f[\p{Mn}&&[\u0591-\u05c7\u064b-\u065f\u0670]]]"
_STROKES = {"đ": "d", "ł": "l", "ø": "o", "ħ": "h"}
# Each token between two control characters, which no normalised name contains.
_FENCED = pl.first().str.replace_all(TOKEN, "\x02${0}\x03")


def normalize(names: pl.Series, abbreviations: Mapping[str, str] = NO_ABBREVIATIONS) -> pl.Series:
    """Remove every difference that a reader ignores. Accents and symbols stay.

    >>> normalize(pl.Series(["ＫＦＣ  Hòa’s", "TT VHTT"]), {"vhtt": "văn hóa thể thao"}).to_list()
    ["kfc hoà's", 'tt văn hoá thể thao']
    """
    name = (
        pl.first()
        .cast(pl.String)
        .str.replace_many(_SYMBOLS)
        .str.replace_all(_INVISIBLE, "")
        .str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace_many(_LETTERS)
        .str.normalize("NFC")
        .str.replace_many(_TONES)
        .str.replace_all(r"\s{2,}|[\s--\x20]", " ")
        .str.strip_chars(" ")
    )
    return spell_out(_apply(names, name), abbreviations)


def strip_accents(names: pl.Series) -> pl.Series:
    """Normalised names as they are typed on a keyboard without accents.

    >>> strip_accents(pl.Series(["chợ đêm", "がっこう"])).to_list()
    ['cho dem', 'がっこう']
    """
    bare = pl.first().str.normalize("NFD").str.replace_all(_ACCENTS, "").str.normalize("NFC")
    return _apply(names, bare.str.replace_many(_STROKES))


def fold(names: pl.Series) -> pl.Series:
    """Raw names as search and the cultures compare them: normalised, and without accents."""
    return strip_accents(normalize(names))


def tokenize(names: pl.Series) -> pl.Series:
    """A token keeps the space before it, so the tokens of a normalised name add up to it.

    >>> tokenize(pl.Series(["b&b 東京"])).to_list()
    [['b', '&', 'b', ' 東', '京']]
    """
    return _apply(names, pl.first().str.extract_all(f" ?(?:{TOKEN})"))


def spell_out(names: pl.Series, abbreviations: Mapping[str, str]) -> pl.Series:
    """Replace abbreviations that stand as whole words in normalised names, the longest first."""
    if not abbreviations or names.is_empty():
        return names
    shorts, exact, loose = _spellings(tuple(abbreviations.items()))
    rows = names.str.contains_any(shorts).arg_true()
    if rows.is_empty():
        return names
    found = names.gather(rows)
    unaccented = strip_accents(found) == found
    spelled = names.clone()
    for chosen, table in ((~unaccented, exact), (unaccented, loose)):
        if chosen.any():
            replaced = (
                _FENCED.str.replace_many(table, leftmost=True)
                # Spelling out the tp. of tp.hcm must not join two words.
                .str.replace_all(f"({LETTER})\x03\x02({LETTER})", "$1 $2")
                .str.replace_many(["\x02", "\x03"], [""])
            )
            spelled.scatter(rows.filter(chosen), _apply(found.filter(chosen), replaced))
    return spelled


def changed_short_forms(one: Mapping[str, str], other: Mapping[str, str]) -> list[str]:
    """Two lists of abbreviations spell out alike every normalised name that holds none of these."""
    # Without accents two may be alike, and then the later wins.
    changed = differing(one.items(), other.items())
    return _spellings(tuple(changed))[0] if changed else []


@lru_cache(maxsize=16)
def _spellings(
    entries: tuple[tuple[str, str], ...],
) -> tuple[list[str], dict[str, str], dict[str, str]]:
    """All short forms, then what to replace in names with accents and in names without."""
    short, full = (normalize(pl.Series(side)) for side in zip(*entries, strict=True))
    bare, full = strip_accents(short), _apply(full, _FENCED)
    exact = dict(zip(_apply(short, _FENCED), full, strict=True))
    # Whoever types no accents at all also types đh as dh.
    loose = dict(zip(_apply(bare, _FENCED), full, strict=True)) | exact

    def longest_first(table: dict[str, str]) -> dict[str, str]:
        return {key: table[key] for key in sorted(table, key=len, reverse=True) if key}

    return list({*short, *bare}), longest_first(exact), longest_first(loose)


def _apply(names: pl.Series, expression: pl.Expr) -> pl.Series:
    """The streaming engine spreads a long column over all cores, but is slow to start."""
    if len(names) < 10_000:
        return names.to_frame().select_seq(expression).to_series()
    return names.to_frame().lazy().select(expression).collect(engine="streaming").to_series()
