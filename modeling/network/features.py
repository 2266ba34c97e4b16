"""Hashed character and word n-grams of many names at once.

The hash is our own because saved weights depend on it, and polars may change its hash with any
release.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from modeling.text import strip_accents

BITS = 22
BUCKETS = 1 << BITS
ABSENT = 0
LONGEST_NAME = 120
LONGEST_GRAM = 5
NAMES_IN_CACHE = 4096
"""Few enough for their n-grams to stay in the processor's cache."""

_BREAK = ord("\n")
_FIRST_IDEOGRAPH = 0x2E80
# Odd, so that multiplying by it modulo 2**64 can be undone.
_BASE = 0x9E3779B97F4A7C15

Hashes = NDArray[np.uint64]


@dataclass(frozen=True)
class Grams:
    buckets: NDArray[np.int32]
    """(positions, kinds): the n-grams that start at each position, or ABSENT."""
    starts: NDArray[np.int64]
    """(names + 1): each name's first position."""


def hash_grams(names: pl.Series) -> Iterator[tuple[Grams, Grams]]:
    """Character n-grams ignore accents. Word n-grams keep them, and mark the ends of the name."""
    words = _bare_words(names)
    bare = strip_accents(words)  # of all at once, which polars shares among the cores
    for start in range(0, len(names), NAMES_IN_CACHE):
        part = slice(start, start + NAMES_IN_CACHE)
        yield _characters(_code_points(bare[part])), _words(_code_points(words[part]))


def hash_words(names: pl.Series) -> tuple[Grams, Grams]:
    """With accents and without. The kinds are word, pair, first word, first pair and last word."""
    words = _bare_words(names)
    return _words(_code_points(words)), _words(_code_points(strip_accents(words)))


def _bare_words(names: pl.Series) -> pl.Series:
    return (
        names.str.head(LONGEST_NAME)
        .str.replace_all(r"[^\p{L}\p{N}\p{M}]+", " ")
        .str.replace_all(r"\d+", "0")
        .str.strip_chars(" ")
    )


def _code_points(names: pl.Series) -> Hashes:
    """All names in one array, each with a space on both sides and then a line break."""
    text = (" " + names + " \n").str.join("").item()
    return np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.uint64)


def _characters(text: Hashes) -> Grams:
    buckets = np.zeros((len(text), LONGEST_GRAM), np.int32)
    hashes, inside = _mix(text), text != _BREAK
    # One letter says nothing, but one ideograph is a word.
    buckets[:, 0] = _bucket(hashes) * (text >= _FIRST_IDEOGRAPH)
    for extra in range(1, LONGEST_GRAM):
        last = text[extra:]
        hashes, inside = _mix(hashes[:-1] + last), inside[:-1] & (last != _BREAK)
        buckets[: len(last), extra] = _bucket(hashes) * inside
    return Grams(buckets, np.r_[0, np.flatnonzero(text == _BREAK) + 1])


def _words(text: Hashes) -> Grams:
    edges = np.flatnonzero(np.diff(text > ord(" "))) + 1
    begins, ends = edges[::2], edges[1::2]
    # Differences of a running polynomial hash give every word's hash without a loop.
    running = np.cumsum(text * _powers(_BASE, len(text)))
    undo = _powers(pow(_BASE, -1, 1 << 64), len(text))
    word = _mix((running[ends - 1] - running[begins - 1]) * undo[begins])
    is_last = text[ends + 1] == _BREAK
    is_first = np.roll(is_last, 1)
    pair = _mix(_mix(word) + np.roll(word, -1))
    kinds = [
        _bucket(word),
        _bucket(pair) * ~is_last,
        _bucket(_mix(word + 1)) * is_first,
        _bucket(_mix(pair + 1)) * (is_first & ~is_last),
        _bucket(_mix(word + 2)) * is_last,
    ]
    starts = np.r_[0, np.searchsorted(begins, np.flatnonzero(text == _BREAK))]
    return Grams(np.stack(kinds, axis=1), starts)


def _powers(base: int, count: int) -> Hashes:
    return np.cumprod(np.full(count, base, np.uint64), dtype=np.uint64)


def _mix(values: Hashes) -> Hashes:
    mixed: Hashes = (values ^ (values >> np.uint64(29))) * np.uint64(_BASE)
    return mixed


def _bucket(hashes: Hashes) -> NDArray[np.int32]:
    return (hashes >> np.uint64(64 - BITS)).astype(np.int32)
