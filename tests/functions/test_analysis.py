from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from snorkel.labeling import LFAnalysis

from modeling.functions.analysis import Counts, Tally
from modeling.functions.discovery import next_keywords, refinements
from modeling.functions.evidence import Evidence, Labelling
from modeling.functions.index import NameIndex
from modeling.functions.kinds import Keyword
from modeling.functions.matching import Matches, match
from modeling.functions.preview import preview
from modeling.functions.revision import Names
from modeling.tree import Tree
from tests.functions.samples import places_of

FOOD, RAMEN, BAR, HEALTH = range(4)
TREE = Tree({FOOD: None, RAMEN: FOOD, BAR: None, HEALTH: None})


def keyword(label, *keywords):
    return Keyword(labels=(label,), keywords=keywords)


def evidence_of(rows, functions=(), reviewed=(), audit=()):
    places = places_of(*({"name": name, "categories": known} for name, *known in rows))
    index = NameIndex(places)
    tally = Tally.of(len(index), {i: match(index, f) for i, f in enumerate(functions, 1)}, TREE)
    schema = {"place": pl.UInt32, "categories": pl.List(pl.Int32)}
    decided = [pl.DataFrame(list(d), schema=schema, orient="row") for d in (reviewed, audit)]
    frames = [places.with_row_index("place"), *decided]
    return Evidence(
        Names.of(index), TREE, tally, *(Labelling.of(f, len(index), TREE) for f in frames)
    )


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    arrays(
        int,
        st.tuples(st.integers(1, 12), st.integers(1, 5)),
        elements=st.integers(-1, 2),
        fill=st.nothing(),
    )
)
def test_coverage_overlap_and_conflict_equal_snorkels(matrix):
    matches = {
        voter: Matches(np.flatnonzero(column >= 0), column[column >= 0], [(0,), (1,), (2,)])
        for voter, column in enumerate(matrix.T)
    }
    tally, snorkel = (
        Tally.of(len(matrix), matches, Tree(dict.fromkeys(range(3)))),
        LFAnalysis(matrix),
    )
    rows = [tally.total, *tally.by_function.values()]
    ours = np.array([[c.covered, c.overlap, c.conflict] for c in rows]) / len(matrix)
    total = [snorkel.label_coverage(), snorkel.label_overlap(), snorkel.label_conflict()]
    each = np.stack([snorkel.lf_coverages(), snorkel.lf_overlaps(), snorkel.lf_conflicts()], 1)
    assert ours == pytest.approx(np.vstack([total, each]))


def test_a_tally_made_from_an_earlier_one_equals_one_made_afresh():
    index = NameIndex(places_of("ramen shop", "ramen bar", "bar pub", "clinic bar", "pub"))
    labels = {"shop": FOOD, "ramen": RAMEN, "bar": BAR, "pub": BAR, "clinic": HEALTH}
    found = {word: match(index, keyword(label, word)) for word, label in labels.items()}
    flat = Tree(dict.fromkeys(TREE.parents))
    tally, before = Tally.of(len(index), {}, TREE), {}
    steps = "ramen bar pub", "shop bar pub clinic", "ramen bar", "clinic pub bar ramen", ""
    for step, tree in zip(steps, (TREE, TREE, flat, TREE, flat), strict=True):
        words = dict(enumerate(step.split(), 1))
        new, gone = dict(words.items() - before.items()), dict(before.items() - words.items())
        tally = tally.revised(len(index), {v: found[w] for v, w in new.items()}, tree, gone)
        fresh, before = Tally.of(len(index), {v: found[w] for v, w in words.items()}, tree), words
        assert (tally.by_function, tally.by_category) == (fresh.by_function, fresh.by_category)
        assert (tally.voter.tolist(), tally.total) == (fresh.voter.tolist(), fresh.total)


def test_a_category_does_not_conflict_with_its_parent_and_counts_towards_it():
    functions = [keyword(FOOD, "shop"), keyword(RAMEN, "ramen"), keyword(BAR, "bar")]
    tally = evidence_of([["ramen shop"], ["ramen bar"], ["x"]], functions).tally
    assert tally.total == Counts(covered=2, overlap=2, conflict=1)
    assert tally.by_category == {FOOD: 2, RAMEN: 2, BAR: 1}


def test_a_preview_compares_a_function_with_all_that_is_known():
    rows = [["Sky Bar", BAR], ["Ramen BAR", RAMEN], ["Bar Pub"], ["Barber", HEALTH]]
    saved = [keyword(RAMEN, "ramen"), keyword(BAR, "pub"), keyword(BAR, "sky")]
    evidence = evidence_of(rows, saved, reviewed=[(1, [RAMEN])], audit=[(0, [BAR]), (3, [HEALTH])])

    result = preview(evidence, keyword(BAR, "bar"), saved_as=3, show="conflicting")

    assert (result["matches"], result["newly_covered"], result["conflicts"]) == (3, 1, 1)
    assert result["functions"] == [
        {"id": 1, "overlap": 1, "conflict": 1},
        {"id": 2, "overlap": 1, "conflict": 0},
    ]
    assert result["imported"] == {"places": 2, "agree": 1}
    assert result["reviewed"] == {"places": 1, "agree": 0}
    assert result["audit"] == {"places": 1, "agree": 1}
    [example] = result["examples"]
    assert example["parts"] == ("Ramen ", "BAR", "")
    assert example["against"] == [{"id": 1, "labels": (RAMEN,)}]


def test_the_next_keyword_is_the_whole_phrase_that_covers_most_uncovered_places():
    rows = [[f"Nhà Thuốc {n}", HEALTH] for n in range(5)] + [[f"Pub {n}", BAR] for n in range(9)]
    rows += [[f"{n}ラーメン", RAMEN] for n in "一二三"]
    found = next_keywords(evidence_of(rows, [keyword(BAR, "pub")]))
    assert [(f["keyword"], f["uncovered"], f["labels"]) for f in found] == [
        ("nhà thuốc", 5, [HEALTH]),
        ("ラーメン", 3, [RAMEN]),
    ]


def test_with_no_known_categories_a_phrase_stands_for_a_word_that_is_mostly_in_it():
    rows = [[f"Bưu điện {n}"] for n in range(6)] + [[f"{n} Điện"] for n in range(4)]
    assert [found["keyword"] for found in next_keywords(evidence_of(rows))] == ["bưu điện"]


def test_related_keywords_and_exclusions_come_from_what_is_known():
    kinds = [("Bar", BAR), ("Pub", BAR), ("Sushi Bar", FOOD), ("Clinic", HEALTH)]
    rows = [[f"{name} {n}", category] for name, category in kinds for n in range(4)]
    assert refinements(evidence_of(rows), keyword(BAR, "bar")) == {
        "keywords": [{"keyword": "pub", "places": 4}],
        "exclude": [{"keyword": "sushi bar", "places": 4}],
    }


def test_hidden_places_are_counted_but_never_shown():
    evidence = replace(evidence_of([["Sky Bar"], ["Old Bar"]]), hidden=np.array([0]))
    result, [word] = preview(evidence, keyword(BAR, "bar")), next_keywords(evidence)
    assert (result["matches"], [e["name"] for e in result["examples"]]) == (2, ["Old Bar"])
    assert (word["uncovered"], word["examples"]) == (2, ["Old Bar"])


def test_a_project_without_places_has_nothing_to_show():
    evidence = evidence_of([])
    assert preview(evidence, keyword(BAR, "bar"))["matches"] == 0
    assert next_keywords(evidence) == []
    assert refinements(evidence, keyword(BAR, "bar")) == {"keywords": [], "exclude": []}
