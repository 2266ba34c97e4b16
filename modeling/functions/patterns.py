"""Regular expressions over normalised names, on polars' linear-time engine."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np
import polars as pl

from modeling.errors import InputError
from modeling.functions.index import NAMES_A_BLOCK, Ints, NameIndex
from modeling.functions.kinds import Pattern
from modeling.text import normalize, spell_out, strip_accents

_PIECE = re.compile(
    r"""(?P<boundary>\\[bB](?:\{[a-z-]+\})?|\\[<>Az])
      | (?P<code>\\[pPxuU]\{[^}]*\}|\\[xuU][0-9a-fA-F]+|\\[pP].)
      | (?P<syntax>\\.|\(\?P?<\w+>|\(\?[a-zA-Z-]+[:)])
      | (?P<members>\[\^?\]?(?:\\.|[^\]\\])*\])
      | (?P<text>(?:[a-zA-Z]|[^\x00-\x7f])+)
      | .""",
    re.VERBOSE | re.DOTALL,
)
_SETS_FLAGS = re.compile(r"\(\?[^:P<]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
# Searching this many names takes about as long as compiling a pattern.
FEW_NAMES = 2000
# So few are unlikely to match at all, and Polars has room to keep a few joined patterns compiled.
A_HANDFUL = 8
# More patterns than this, as one, outgrow the engine's automaton and run ten times slower.
PATTERNS_AS_ONE = 16


def check(pattern: str) -> None:
    """Raise an InputError that says what is wrong with a pattern, if anything is."""
    try:
        pl.Series([""]).str.contains(pattern)
        forms = [_rewrite(pattern, bare=bare) for bare in (False, True)]
        matches_nothing = [pl.Series([""]).str.contains(form).item() for form in forms]
    except pl.exceptions.ComputeError as error:
        cause = re.search(r"^error: (.+)", str(error), re.MULTILINE)
        reason = cause[1] if cause else "it repeats too much to be compiled"
        raise InputError(f"This pattern cannot be used: {reason}.") from error
    if matches_nothing[0]:
        raise InputError("This pattern matches an empty name. Look for a stray |, ? or *.")


def search(index: NameIndex, functions: Sequence[Pattern]) -> list[Ints]:
    """For each, the places whose name matches, as it is written or with its abbreviations spelled
    out. Either all of them ignore accents, or none does."""
    alone = len(functions) == 1 and len(index) > FEW_NAMES
    attempts = [*_attempts(index, functions, _candidates(index, functions[0]) if alone else None)]
    patterns = [function.pattern for function in functions]
    found: list[list[Ints]] = [[np.zeros(0, np.intp)] * len(functions)]
    for bare in {bare for _, _, bare, _ in attempts}:
        names = pl.concat(
            pl.DataFrame({"place": rows, "text": texts})
            for rows, texts, without_accents, _ in attempts
            if without_accents == bare
        )
        found.append(_matching(names, patterns, bare))
    places = (np.sort(np.concatenate(parts)) for parts in zip(*found, strict=True))
    return [some[np.diff(some, prepend=-1) != 0] for some in places]


def _matching(names: pl.DataFrame, patterns: Sequence[str], bare: bool) -> list[Ints]:
    """One search for any of the patterns leaves few names in which to look for each."""
    exact = [_rewrite(pattern, bare=bare) for pattern in patterns]
    narrowing = not A_HANDFUL < len(names) <= FEW_NAMES
    if narrowing and len(patterns) <= PATTERNS_AS_ONE:
        # A Unicode \b forces the engine off its fast automaton, so first narrow without it.
        wider = [_rewrite(pattern, bare=bare, boundaries=False) for pattern in patterns]
        names = _with_any(names, wider)
        if names.is_empty() or (len(patterns) == 1 and wider == exact):
            return [names["place"].to_numpy()] * len(patterns)
        narrowing = len(names) > FEW_NAMES
    if narrowing and (half := len(patterns) // 2):
        return _matching(names, patterns[:half], bare) + _matching(names, patterns[half:], bare)
    places = names["place"].to_numpy()
    return [places[column] for column in _contain(names, exact).to_numpy().T]


def _with_any(names: pl.DataFrame, patterns: Sequence[str]) -> pl.DataFrame:
    """All of the names, where several patterns cannot be joined."""
    if len(patterns) == 1:
        return names.filter(_contain(names, patterns).to_series())
    if not any("#" in one for one in patterns):  # as a comment, it would hide those after it
        with suppress(pl.exceptions.ComputeError):  # too large, or two groups have one name
            return _with_any(names, ["|".join(f"(?:{one})" for one in patterns)])
    return names


def _contain(names: pl.DataFrame, patterns: Sequence[str]) -> pl.DataFrame:
    tests = [pl.col("text").str.contains(one).alias(f"{n}") for n, one in enumerate(patterns)]
    if len(names) <= FEW_NAMES:
        return names.select(tests)
    return names.lazy().select(tests).collect(engine="streaming")


def _candidates(index: NameIndex, function: Pattern) -> Ints | None:
    """The places whose block has a match, or None if that rules out too few.

    The engine skips through one long text several times faster than through many short ones.
    """
    if _SETS_FLAGS.search(function.pattern):  # it could undo the flag that makes ^ mean each line
        return None
    exact, bare = (_rewrite(function.pattern, bare=b, boundaries=False) for b in (False, True))
    with_accents, without = index.blocks
    found = without.str.contains(f"(?m){bare}")
    if not function.ignore_accents:
        found |= with_accents.str.contains(f"(?m){exact}")
    places = np.flatnonzero(found.to_numpy().repeat(NAMES_A_BLOCK)[: len(index)])
    return places if len(places) < len(index) / 2 else None


def spans(index: NameIndex, function: Pattern, places: Ints) -> tuple[Ints, Ints]:
    """The start and the length of the first match in each of these places' normalised names."""
    start, end = np.zeros((2, len(index)), dtype=np.int32)
    for rows, texts, bare, written in _attempts(index, [function], places):
        marked = texts.str.replace(_rewrite(function.pattern, bare=bare), "\x02${0}\x02")
        parts = marked.str.split_exact("\x02", 2).struct.unnest()
        matched = parts.to_series(1).is_not_null()
        parts, rows = parts.filter(matched), rows[matched.to_numpy()]
        before, through = parts.to_series(0), parts.to_series(0) + parts.to_series(1)
        for edge, text in ((start, before), (end, through)):
            spelled = spell_out(text, index.abbreviations) if written else text
            edge[rows] = spelled.str.len_chars().to_numpy()
    return start[places], np.maximum(end - start, 0)[places]


def _attempts(
    index: NameIndex, functions: Sequence[Pattern], places: Ints | None
) -> Iterator[tuple[Ints, pl.Series, bool, bool]]:
    """Places, their texts, whether the pattern drops its accents, whether the text is as written.

    A later attempt's match replaces an earlier one's.
    """
    rows = np.arange(len(index)) if places is None else places
    short = rows[index.abbreviated[rows]]
    if ignore_accents := functions[0].ignore_accents:
        attempts = [(short, True, True), (rows, True, False)]
    else:
        unaccented, short_unaccented = (some[index.unaccented[some]] for some in (rows, short))
        if all(
            _rewrite(f.pattern, bare=True) == _rewrite(f.pattern, bare=False) for f in functions
        ):
            # Only spelling out can have put accents in such a pattern's way.
            unaccented = short_unaccented
        attempts = [(short_unaccented, True, True), (short, False, True)]
        attempts += [(unaccented, True, False), (rows, False, False)]
    for some, bare, written in attempts:
        if len(some):
            texts = index.written if written else index.bare_text if bare else index.text
            texts = texts if len(some) == len(index) else texts.gather(some)
            lose_accents = written and ignore_accents
            yield some, strip_accents(texts) if lose_accents else texts, bare, written


@lru_cache(maxsize=4096)
def _rewrite(pattern: str, *, bare: bool, boundaries: bool = True) -> str:
    """The pattern with its literal text spelled as names are. Its syntax is left alone."""
    pieces = list(_PIECE.finditer(unicodedata.normalize("NFC", pattern)))
    literals = pl.Series(
        sorted({p["text"] for p in pieces if p["text"]} | set(_NOT_ASCII.findall(pattern))),
        dtype=pl.String,
    )
    # The bars keep an odd space at either end from being trimmed.
    spelled = normalize("|" + literals + "|").str.strip_prefix("|").str.strip_suffix("|")
    spelled = (strip_accents(spelled) if bare else spelled).str.escape_regex()
    spelling = dict(zip(literals, spelled, strict=True))

    def respell(piece: re.Match[str]) -> str:
        if piece["boundary"] and not boundaries:
            return "(?:)"
        if piece["members"]:
            # The ends of a range such as à-ỹ are code points, not letters to respell.
            member = r"(?<![^\[]-)[^\x00-\x7f](?!-[^\]])"
            return re.sub(member, lambda m: spelling.get(m[0], m[0]), piece[0])
        return str(spelling[piece[0]]) if piece["text"] else piece[0]

    # Literal text is now in lower case, as names are. Only classes and codes need the slow flag.
    cased = any(p["members"] or p["code"] for p in pieces)
    return ("(?i)" if cased else "(?u)") + "".join(map(respell, pieces))
