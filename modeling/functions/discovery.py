"""Find the next function, and the keywords and exclusions that one function lacks."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from modeling.functions.analysis import NONE
from modeling.functions.evidence import Evidence, Labelling
from modeling.functions.index import Ints, Mask, NameIndex
from modeling.functions.kinds import Function
from modeling.functions.phrases import frequent_phrases, spread
from modeling.functions.sets import Sets

# A word is dropped for a longer phrase that accounts for this share of its uses.
SAME_USE = 0.8
# With no known categories to show that a word is vague, the phrase is the safer guess.
SAME_USE_UNCHECKED = 0.5
# Candidates are first judged on this many of their uses. The counts that are shown are exact.
GLANCE = 500
# The share of known places that must bear out a related keyword or an exclusion.
CONVINCING = 0.65
SUGGESTIONS = 8
# A word such as "the" is spread over categories, none of which has this share of its places.
MIXED = 0.35


def next_keywords(evidence: Evidence, limit: int = 40) -> list[dict[str, Any]]:
    """The phrases that reach the most uncovered places, of those that point to a category."""
    uncovered = (evidence.tally.count == 0) & evidence.names.active
    known = evidence.best_guess()
    same_use = SAME_USE if (known.label != NONE).any() else SAME_USE_UNCHECKED
    index = evidence.names.index
    phrases = frequent_phrases(index, uncovered, 8 * limit, same_use)
    glanced = _places_with(index, phrases, GLANCE)
    worth = {
        phrase: phrases[phrase] * clarity**3
        for phrase, (_, votes, sample) in zip(
            phrases, _likely(known, glanced.values()), strict=True
        )
        if (clarity := (votes + 1) / (sample + 2)) >= MIXED
    }
    ranked, left = sorted(worth, key=lambda phrase: -worth[phrase]), uncovered.copy()
    chosen: dict[str, Ints] = {}
    while ranked and (wanted := limit - len(chosen)):
        exact, ranked = _places_with(index, ranked[:wanted]), ranked[wanted:]
        chosen |= {
            k: places for k, places in exact.items() if _claim(left, places[uncovered[places]])
        }
    found: list[dict[str, Any]] = []
    likely = _likely(known, chosen.values())
    for (phrase, places), (labels, votes, sample) in zip(chosen.items(), likely, strict=True):
        new = places[uncovered[places]]
        examples = index.places["name"].gather(spread(new[evidence.visible(new)], 12))
        found.append(
            {
                "keyword": phrase,
                "uncovered": len(new),
                "matches": len(places),
                "labels": labels,
                "evidence": {"places": sample, "agree": votes},
                "examples": list(dict.fromkeys(examples.to_list()))[:3],
            }
        )
    return sorted(found, key=lambda row: -row["uncovered"])


def refinements(
    evidence: Evidence, function: Function, saved_as: int | None = None
) -> dict[str, list[dict[str, Any]]]:
    """Keywords common in the category's other places, and words that mark wrong matches."""
    index = evidence.names.index
    found = evidence.names.match(function)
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
        def convinces(places: Ints, bar: float) -> bool:
            support, objections = int(pro[places].sum()), int(contra[places].sum())
            return support >= bar * (support + objections + 1)

        # A glance rules out only a phrase that it shows to be far from convincing.
        glanced = _places_with(index, frequent_phrases(index, source, 40, SAME_USE), GLANCE)
        hopeful = [
            phrase
            for phrase, places in glanced.items()
            if contra[places].sum() < 20 or convinces(places, CONVINCING / 2)
        ]
        ranked = [
            (phrase, places[changed[places]])
            for phrase, places in _places_with(index, hopeful).items()
            if convinces(places, CONVINCING)
        ]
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


def _places_with(
    index: NameIndex, phrases: Collection[str], most: int | None = None
) -> dict[str, Ints]:
    hits = index.find(phrases, "anywhere", ignore_accents=False, most=most)
    first = (np.diff(hits.place, prepend=-1) != 0) | (np.diff(hits.phrase, prepend=-1) != 0)
    hits = hits[np.flatnonzero(first & index.active[hits.place])]
    ends = np.searchsorted(hits.phrase, np.arange(1, len(phrases)))
    return dict(zip(phrases, np.split(hits.place, ends), strict=False))


def _likely(known: Labelling, groups: Collection[Ints]) -> Iterable[tuple[list[int], int, int]]:
    """Each group's commonest set, how many of its places have all of it, and how many are known."""
    # One set can stand under several labels: as imported, as voted and as decided. The labels
    # depend on what the process has seen, so a tie goes to the set that sorts first.
    rank = {one: n for n, one in enumerate(sorted(set(known.sets.stated)))}
    alike = np.array([rank[one] for one in known.sets.stated], np.intp)
    _, a_label = np.unique(alike, return_index=True)
    label = known.label[np.concatenate([np.zeros(0, np.intp), *groups])]
    group = np.repeat(np.arange(len(groups)), np.fromiter(map(len, groups), np.intp))
    pairs = group[label != NONE] << 32 | alike[label[label != NONE]]
    pairs, counts = np.unique(pairs, return_counts=True)
    group, ranks = np.divmod(pairs, 1 << 32)
    label, commonest_last = a_label[ranks], np.lexsort((-ranks, counts))
    best = np.full(len(groups), NONE)
    best[group[commonest_last]] = label[commonest_last]
    agreeing = counts * known.sets.within(best[group], known.sets, label)
    votes, sample = (np.bincount(group, n, len(groups)).astype(int) for n in (agreeing, counts))
    sets = [[] if one == NONE else list(known.sets[one]) for one in best]
    return zip(sets, votes.tolist(), sample.tolist(), strict=True)


def _claim(left: Mask, places: Ints) -> bool:
    """Take these places unless better suggestions have already taken most of them."""
    if left[places].sum() <= len(places) / 2:
        return False
    left[places] = False
    return True
