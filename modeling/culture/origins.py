"""Undo a lumping: tell from its name what a place would be called outside its own culture."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import FeatureUnion
from threadpoolctl import threadpool_limits

from modeling.culture.equivalence import Equivalence, Kind
from modeling.culture.resemblance import in_both_scripts
from modeling.text import fold

NAMES_PER_CLASS = 600
MOST_TARGETS = 6
"""For each country, those with the most evidence. Each costs a classifier."""
BACKGROUND = 2_000
MIN_NAMES = 3
MIN_TARGET_NAMES = 20
MIN_LIFT = 1.3
"""How much likelier the name must make a category. Otherwise it is only the commonest one."""
MIN_PERCENT = 30
AT_ONCE = 20_000
SOMETHING_ELSE = -1
ORIGINS = pl.Schema(
    {"place": pl.UInt32, "target": pl.Int32, "source": pl.Int32, "percent": pl.Int32}
)


def find_origins(
    places: pl.DataFrame, sample: pl.DataFrame, equivalences: Sequence[Equivalence]
) -> pl.DataFrame:
    """For places labelled with a target at home, the source that their name points to."""
    sources = defaultdict(list)
    for one in equivalences:
        if one.kind != Kind.SPLIT:
            sources[one.culture, one.target].append(one.source)
    found = [ORIGINS.to_frame()]
    fitted: Counter[str] = Counter()
    for (country, target), candidates in sources.items():
        fitted[country] += 1
        if fitted[country] > MOST_TARGETS:
            continue
        local = places.filter(pl.col("categories").list.contains(target), country=country)
        # Locals who do not follow the convention show what the sources are named in their language.
        teachers = sample.filter(
            (pl.col("country") != country)
            | (pl.col("categories").list.set_intersection(candidates).list.len() > 0)
        ).sort(pl.col("country") != country, maintain_order=True)
        examples = _examples(teachers, candidates, target)
        background = sample.filter(country=country)["name"].head(BACKGROUND)
        source, confidence = _choose(local["name"], candidates, examples, background)
        # In steps of five, so that many places stay one case.
        percent = pl.Series(np.floor(20 * confidence) * 5)
        chosen = local.select("place", target=target, source=pl.Series(source), percent=percent)
        found.append(chosen.cast(ORIGINS).filter(percent >= MIN_PERCENT))
    return pl.concat(found)


def _examples(teachers: pl.DataFrame, sources: list[int], target: int) -> pl.DataFrame:
    """Names of each source, and names that should stay as they are.

    Those are the target's own where it has any abroad. Unrelated names would only draw off the
    places whose names are vague.
    """
    labels = pl.col("categories").list.set_intersection([*sources, target])
    examples = (
        teachers.select("name", label=labels)
        .explode("label", empty_as_null=True)
        .fill_null(SOMETHING_ELSE)
        .filter(pl.len().over("label") >= MIN_NAMES)
        .filter(pl.int_range(pl.len()).over("label") < NAMES_PER_CLASS)
    )
    if (examples["label"] == target).sum() < MIN_TARGET_NAMES:
        return examples
    return examples.filter(pl.col("label") != SOMETHING_ELSE)


def _choose(
    names: pl.Series, sources: list[int], examples: pl.DataFrame, background: pl.Series
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """`background` has names of the same country. What is common in them counts for less."""
    if examples["label"].n_unique() < 2:
        return np.full(len(names), SOMETHING_ELSE), np.zeros(len(names))
    grams = partial(
        TfidfVectorizer, sublinear_tf=True, preprocessor=in_both_scripts, dtype=np.float32
    )
    vectorizer = FeatureUnion(
        [
            ("letters", grams(analyzer="char_wb", ngram_range=(1, 5))),
            ("words", grams(token_pattern=r"\S+", ngram_range=(1, 2))),
        ],
        transformer_weights={"words": 0.5},
    )
    taught = vectorizer.fit_transform(fold(pl.concat([examples["name"], background])))
    # With no intercept, a name that is like none of the examples favours no class.
    classifier = LogisticRegression(
        C=20, class_weight="balanced", fit_intercept=False, max_iter=300, tol=1e-3
    )
    # The solver's products are too small to share, and BLAS threads spin while they wait.
    with threadpool_limits(1, "blas"):
        classifier.fit(taught[: examples.height], examples["label"].to_numpy())
    parts = (fold(names.slice(start, AT_ONCE)) for start in range(0, len(names), AT_ONCE))
    # Classes were weighed alike, so these are likelihoods.
    likelihood = np.concatenate(
        [classifier.predict_proba(vectorizer.transform(part)) for part in parts]
    )
    prior = _local_prior(likelihood)
    posterior = _normalized(likelihood * prior)
    # Several sources share the odds against staying, so each need not beat it alone.
    is_source = np.isin(classifier.classes_, sources)
    best = (posterior * is_source).argmax(axis=1)
    rows = np.arange(len(names))
    told = (likelihood[rows, best] * len(prior) >= MIN_LIFT) & (posterior @ is_source > 0.5)
    return classifier.classes_[best], posterior[rows, best] * told


def _local_prior(likelihood: NDArray[np.float64]) -> NDArray[np.float64]:
    """The mix of classes among these places, by expectation-maximisation."""
    prior = np.ones(likelihood.shape[1])
    for _ in range(20):
        prior = _normalized(likelihood * prior).sum(axis=0) + 1
    return prior


def _normalized(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
