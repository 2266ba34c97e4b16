"""The words of names that go with a category, which tell a reviewer why it is suggested."""

import polars as pl

from modeling.text import normalize, tokenize

FEWEST_PLACES = 3
LEAST_SHARE = 0.3
SAMPLE = 300_000


def words_of(names: pl.Series) -> pl.Series:
    word = pl.element().str.strip_chars_start()
    return tokenize(normalize(names)).list.eval(word.filter(word.str.contains(r"\p{L}")).unique())


def telling_words(names: pl.Series, labels: pl.DataFrame) -> pl.DataFrame:
    """word, category, places with the word, and the share of them that have the category.

    A word tells only if its share lies well above the category's share of all places.
    """
    return (
        word_shares(names, labels)
        .filter(pl.col("share") >= pl.col("usual") + LEAST_SHARE * (1 - pl.col("usual")))
        .drop("usual")
        .sort("word", "category")
    )


def word_shares(names: pl.Series, labels: pl.DataFrame) -> pl.DataFrame:
    """For every word and category that meet, and with the category's `usual` share."""
    labels = labels.sample(min(labels.height, SAMPLE), seed=0)
    usual = labels.select(category=pl.col("categories").explode()).group_by("category").len()
    usual = usual.select("category", usual=pl.col("len") / labels.height)
    words = labels.select(word=words_of(names.gather(labels["place"])), category="categories")
    return (
        words.explode("word")
        .with_columns(places=pl.len().over("word"))
        .filter(pl.col("places") >= FEWEST_PLACES)
        .explode("category")
        .group_by("word", "category", "places")
        .agg(share=pl.len() / pl.first("places"))
        .join(usual, on="category")
        .drop_nulls()
    )
