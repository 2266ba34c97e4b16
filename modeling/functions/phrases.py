"""The commonest phrases of some names, counted on the index's numbers for their words."""

import numpy as np
import polars as pl

from modeling.functions.index import Hits, Ints, Mask, NameIndex, ranges
from modeling.text import tokenize

# Phrases are counted in a sample of this many names for each one that is wanted.
SAMPLE = 50
LONGEST_PHRASE = 4
# Odd and large, so that two different phrases hardly ever get the same key.
MIX = np.uint64(0x9E3779B97F4A7C15)


def frequent_phrases(index: NameIndex, among: Mask, limit: int, same_use: float) -> dict[str, int]:
    """Each with the number of sampled names that have it, the commonest first.

    A word is dropped for a longer phrase that accounts for the share `same_use` of its uses.
    """
    # Most of the rest are numbers, signs and single syllables.
    counts = _counted(index, spread(np.flatnonzero(among), SAMPLE * limit)).head(12 * limit)
    first, last = counts["first"].to_numpy(), counts["last"].to_numpy()
    start, length = index.spans(Hits(first, index.place[first], first, last))
    texts = index.text.gather(index.place[first]).str.slice(pl.Series(start), pl.Series(length))
    phrase = pl.col("phrase")
    phrases = (
        counts.select(phrase=texts, names="names")
        .filter(
            phrase.str.contains(r"^\p{L}.*[\p{L}\p{M}]$|^\p{Han}$"),
            ~phrase.str.starts_with("s "),  # the end of a possessive
        )
        .sort("names", phrase.str.len_chars(), phrase, descending=[True, True, False])
        .head(3 * limit)
    )
    return dict(_without_fragments(dict(phrases.rows()), same_use)[:limit])


def _counted(index: NameIndex, places: Ints) -> pl.DataFrame:
    """(names, first, last): how many names have a phrase, and its tokens in one of them."""
    first = ranges(index.bounds[places], index.bounds[places + 1] - index.bounds[places])
    place, key = index.place[first], index.word[first].astype(np.uint64)
    levels = []
    for more in range(LONGEST_PHRASE):
        if more:
            fits = np.flatnonzero(first + more < index.bounds[place + 1])
            first, place, last = first[fits], place[fits], first[fits] + more
            key = key[fits] * MIX + (index.word[last] * 2 + index.spaced[last]).astype(np.uint64)
        # In the order of keys, and within a key in that of places.
        order = pl.DataFrame({"key": key}).select(pl.arg_sort_by("key", maintain_order=True))
        rows = order.to_series().to_numpy()
        first, place, key = first[rows], place[rows], key[rows]
        new_key = np.append(True, key[1:] != key[:-1])[: len(key)]
        phrase = np.cumsum(new_key) - 1
        names = np.bincount(phrase[new_key | (np.diff(place, prepend=-1) != 0)])
        common = names > 1
        example = first[new_key][common]
        levels.append(
            pl.DataFrame({"names": names[common], "first": example, "last": example + more})
        )
        # No longer phrase is commoner than its beginning.
        first, place, key = (column[common[phrase]] for column in (first, place, key))
    # Not in the order of keys, since a patched index numbers its words otherwise than a new one.
    length = pl.col("last") - pl.col("first")
    return pl.concat(levels).sort("names", length, "first", descending=[True, True, False])


def _without_fragments(counts: dict[str, int], same_use: float) -> list[tuple[str, int]]:
    """Prefer "nhà thuốc" to "thuốc" when the word hardly occurs without the phrase."""
    fragments = set()
    split = tokenize(pl.Series(list(counts), dtype=pl.String)).to_list()
    for tokens, count in zip(split, counts.values(), strict=True):
        for part in ("".join(tokens[1:]).strip(), "".join(tokens[:-1])):
            if count >= same_use * counts.get(part, np.inf):
                fragments.add(part)
    return [(phrase, count) for phrase, count in counts.items() if phrase not in fragments]


def spread(places: Ints, count: int) -> Ints:
    return places[np.linspace(0, len(places) - 1, min(count, len(places))).astype(np.intp)]
