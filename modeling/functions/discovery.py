"""Find the next function, and the keywords and exclusions that one function lacks."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import polars as pl

from modeling.functions.analysis import NONE
from modeling.functions.evidence import Evidence, Labelling
from modeling.functions.index import Ints, Mask, NameIndex
from modeling.functions.kinds import Function
from modeling.functions.matching import match
from modeling.functions.sets import Sets
from modeling.text import tokenize

# Candidates come from a sample of this many names for each. The counts that are shown are exact.
SAMPLE = 75
LONGEST_PHRASE = 4
# A word is dropped for a longer phrase that accounts for this share of its uses.
SAME_USE = 0.8
# With no known categories to show that a word is vague, the phrase is the safer guess.
SAME_USE_UNCHECKED = 0.5
# The share of known places that must bear out a related keyword or an exclusion.
CONVINCING = 0.65
SUGGESTIONS = 8
# A word such as "the" is spread over categories, none of which has this share of its places.
MIXED = 0.35


def next_keywords(evidence: Evidence, limit: int = 40) -> list[dict[str, Any]]:
    """The phrases that reach the most uncovered places, of those that point to a category."""
    uncovered = (evidence.tally.count == 0) & evidence.index.active
    known = evidence.best_guess()
    same_use = SAME_USE if len(known.sets) else SAME_USE_UNCHECKED
    likely, ranked = _likeliest(known), []
    for phrase, places in _frequent_phrases(evidence.index, uncovered, 8 * limit, same_use):
        labels, votes, sample = likely(places)
        clarity = (votes + 1) / (sample + 2)
        if clarity < MIXED:
            continue
        new = places[uncovered[places]]
        ranked.append((len(new) * clarity**3, phrase, new, len(places), labels, votes, sample))
    found: list[dict[str, Any]] = []
    for _, phrase, new, matches, labels, votes, sample in sorted(ranked, key=lambda r: -r[0]):
        if len(found) < limit and _claim(uncovered, new):
            examples = evidence.index.places["name"].gather(_spread(new[evidence.visible(new)], 12))
            found.append(
                {
                    "keyword": phrase,
                    "uncovered": len(new),
                    "matches": matches,
                    "labels": labels,
                    "evidence": {"places": sample, "agree": votes},
                    "examples": examples.unique(maintain_order=True).head(3).to_list(),
                }
            )
    return sorted(found, key=lambda row: -row["uncovered"])


def refinements(
    evidence: Evidence, function: Function, saved_as: int | None = None
) -> dict[str, list[dict[str, Any]]]:
    """Keywords common in the category's other places, and words that mark wrong matches."""
    index = evidence.index
    found = match(index, function)
    matched = np.zeros(len(index), dtype=bool)
    matched[found.place] = True
    known = evidence.best_guess(saved_as)
    mine = Sets.of([one for one in found.sets if one], evidence.tree)
    if len(mine) != 1:
        return {"keywords": [], "exclude": []}
    pairs = np.zeros(len(known.sets), np.intp), known.sets, np.arange(len(known.sets))
    # The extra last entry is the one that NONE picks.
    right = np.append(mine.within(*pairs), False).take(known.label)
    wrong = np.append(~mine.agree(*pairs), False).take(known.label)
    right[evidence.hidden] = wrong[evidence.hidden] = False

    def suggest(source: Mask, pro: Mask, contra: Mask, changed: Mask) -> list[dict[str, Any]]:
        ranked = []
        for phrase, places in _frequent_phrases(index, source, 40):
            support, objections = int(pro[places].sum()), int(contra[places].sum())
            if support >= CONVINCING * (support + objections + 1):
                ranked.append((phrase, places[changed[places]]))
        ranked.sort(key=lambda candidate: -len(candidate[1]))
        left = changed.copy()
        chosen = [{"keyword": k, "places": len(new)} for k, new in ranked if _claim(left, new)]
        return chosen[:SUGGESTIONS]

    # Where little is known, the matches themselves are the only examples of the category.
    missed = right & ~matched
    source = missed if missed.sum() >= 20 else missed | matched
    return {
        "keywords": suggest(source, right | (matched & ~wrong), wrong, ~matched),
        "exclude": suggest(matched & wrong, matched & wrong, matched & ~wrong, matched),
    }


def _frequent_phrases(
    index: NameIndex, among: Mask, limit: int, same_use: float = SAME_USE
) -> Iterator[tuple[str, Ints]]:
    """The commonest phrases of some places, each with all the places that have it."""
    sample = index.text.gather(_spread(np.flatnonzero(among), SAMPLE * limit))
    tokens = tokenize(sample).to_frame("token").with_row_index("name").explode("token")
    name, token, phrase = pl.col("name"), pl.col("token"), pl.col("phrase")
    counts = (
        pl.concat(
            tokens.select(
                name,
                phrase=pl.concat_str(token.shift(-i) for i in range(size)).str.strip_prefix(" "),
            ).filter(name == name.shift(1 - size))
            for size in range(1, LONGEST_PHRASE + 1)
        )
        .group_by(phrase)
        .agg(names=name.n_unique())
        .filter(
            pl.col("names") > 1,
            phrase.str.contains(r"^\p{L}.*[\p{L}\p{M}]$|^\p{Han}$"),
            ~phrase.str.starts_with("s "),  # the end of a possessive
        )
        .sort("names", phrase.str.len_chars(), phrase, descending=[True, True, False])
        .head(3 * limit)
    )
    phrases = _without_fragments(dict(counts.rows()), same_use)[:limit]
    hits = index.find(phrases, "anywhere", ignore_accents=False)
    ends = np.searchsorted(hits.phrase, np.arange(len(phrases) + 1))
    for i, text in enumerate(phrases):
        places = hits.place[ends[i] : ends[i + 1]]
        yield text, places[(np.diff(places, prepend=-1) != 0) & index.active[places]]


def _without_fragments(counts: dict[str, int], same_use: float) -> list[str]:
    """Prefer "nhà thuốc" to "thuốc" when the word hardly occurs without the phrase."""
    fragments = set()
    split = tokenize(pl.Series(list(counts), dtype=pl.String)).to_list()
    for tokens, count in zip(split, counts.values(), strict=True):
        for part in ("".join(tokens[1:]).strip(), "".join(tokens[:-1])):
            if count >= same_use * counts.get(part, np.inf):
                fragments.add(part)
    return [phrase for phrase in counts if phrase not in fragments]


def _likeliest(known: Labelling) -> Callable[[Ints], tuple[list[int], int, int]]:
    """What gives some places' commonest set, how many have all of it, and how many are known."""
    # One set can stand under several labels: as imported, as voted and as decided.
    first: dict[tuple[int, ...], int] = {}
    alike = np.array([first.setdefault(one, i) for i, one in enumerate(known.sets.stated)], np.intp)

    def likely(places: Ints) -> tuple[list[int], int, int]:
        labels = known.label[places]
        counts = np.bincount(alike[labels[labels != NONE]])
        present = np.flatnonzero(counts > 0)
        if not len(present):
            return [], 0, 0
        best = counts.argmax()
        agreeing = known.sets.within(np.full(len(present), best), known.sets, present)
        return list(known.sets[best]), int(counts[present[agreeing]].sum()), int(counts.sum())

    return likely


def _claim(left: Mask, places: Ints) -> bool:
    """Take these places unless better suggestions have already taken most of them."""
    if left[places].sum() <= len(places) / 2:
        return False
    left[places] = False
    return True


def _spread(places: Ints, count: int) -> Ints:
    return places[np.linspace(0, len(places) - 1, min(count, len(places))).astype(np.intp)]
