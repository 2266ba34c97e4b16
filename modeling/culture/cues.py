"""What names say about categories, as counts.

A cue is a word, a pair of words or a piece of a word. Counts can be read aloud as a reason, and
the model that has seen every culture but one is a subtraction rather than another training.
"""

import polars as pl

from modeling.culture.letters import KANJI_WORD, in_latin
from modeling.text import UNSPACED, fold

WORD = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]{{2,}}"
# Written in Latin letters too, these words mean something abroad: ラーメン is ramen, банк is bank.
ROMANIZED = KANJI_WORD + r"|[\p{Katakana}ー]{2,}|\p{Hiragana}{2,}|\p{Greek}{3,}|\p{Cyrillic}{3,}"
MAX_NAMES = 8_000
"""For each country. Conventions show long before that, and the cost stays bounded."""
SATURATION = 5
"""The number of names at which a country has half its full say about a cue."""
DOUBT = 0.15
"""The say of an imagined country that disagrees, which keeps rare cues modest."""
CONFIDENT = 0.3
MIN_AGREEING = 3
PIECE = 0.7
"""The trust in a piece of a word: hosp… is a hospital in London, and a guest house in Porto."""


def sample_names(chained: pl.DataFrame, seed: int) -> pl.DataFrame:
    """One place of each `chain`, as (row, name, country, categories)."""
    return (
        chained.sample(fraction=1, shuffle=True, seed=seed)
        .unique("chain", keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("country") < MAX_NAMES)
        .select("name", "country", "categories")
        .with_row_index("row")
    )


def cues_of(names: pl.Series) -> pl.DataFrame:
    """(row, cue), where row is the position in `names`.

    >>> sorted(cues_of(pl.Series(["Phở Bar", "寿司"]))["cue"])
    ['bar', 'pho', 'pho bar', 'sushi', 'sush…', '…sushi', '司', '寿', '寿司']
    """
    folded = fold(names).to_frame("name").with_row_index("row").lazy()
    cue = pl.col("cue")

    def pieces(pattern: str) -> pl.LazyFrame:
        return folded.select("row", cue=pl.col("name").str.extract_all(pattern)).explode("cue")

    def runs(of: pl.LazyFrame, length: int, separator: str) -> pl.LazyFrame:
        joined = pl.concat_str([cue.shift(-i) for i in range(length)], separator=separator)
        return of.select(
            "row", cue=pl.when(pl.col("row").shift(1 - length) == pl.col("row")).then(joined)
        )

    foreign = pieces(ROMANIZED).drop_nulls().collect()
    words = pl.concat([pieces(WORD), foreign.with_columns(in_latin(foreign["cue"])).lazy()]).cache()
    characters = pieces(f"[{UNSPACED}]").cache()
    found = [
        words.filter(cue.str.len_chars() >= 3),
        runs(pieces(WORD), 2, " "),
        words.filter(cue.str.len_chars() >= 4).with_columns(cue.str.head(4) + "…"),
        words.filter(cue.str.len_chars() >= 5).with_columns(cue="…" + cue.str.tail(5)),
        # One Han character is a word. One kana, Hangul or Thai character is only a sound.
        characters.filter(cue.str.contains(r"\p{Han}")),
        runs(characters, 2, ""),
        runs(characters, 3, ""),
    ]
    return pl.concat(found).drop_nulls().unique().collect()


def with_cues(sample: pl.DataFrame) -> pl.DataFrame:
    """The sample with a row for each cue of each name."""
    return cues_of(sample["name"]).join(sample.drop("name"), on="row")


def tally(named: pl.DataFrame) -> pl.DataFrame:
    """For each country and cue: of its `places`, those `agreeing` on each category."""
    return (
        named.select(
            "country", "cue", category="categories", places=pl.len().over("country", "cue")
        )
        .explode("category")
        .group_by("country", "cue", "category", "places")
        .len("agreeing")
    )


def share_abroad(questions: pl.DataFrame, tallies: pl.DataFrame, category: str) -> pl.DataFrame:
    """Add `abroad`: how often the other countries give that category to names with the cue.

    `agreeing_abroad` counts those names, and `witnesses` the countries where they are the majority.
    Each country has at most one say, or the largest one's habits would pass for everyone's.
    """
    votes = tallies.select(
        "country",
        "cue",
        pl.col("category").alias(category),
        vote=pl.col("agreeing") / (pl.col("places") + SATURATION),
        say=pl.col("places") / (pl.col("places") + SATURATION),
        votes=pl.col("agreeing"),
        witness=(2 * pl.col("agreeing") >= pl.col("places")).cast(pl.UInt32),
    ).join(questions, on="cue", how="semi")
    says = votes.select("country", "cue", "say").unique()
    all_votes = votes.group_by("cue", category).agg(
        pl.sum("vote", "votes", "witness").name.prefix("all_")
    )
    vote, count, witnesses, say = (
        pl.col(f"all_{name}").fill_null(0) - pl.col(name).fill_null(0)
        for name in ("vote", "votes", "witness", "say")
    )
    return (
        questions.join(votes.drop("say"), on=["country", "cue", category], how="left")
        .join(says, on=["country", "cue"], how="left")
        .join(all_votes, on=["cue", category], how="left")
        .join(says.group_by("cue").agg(all_say=pl.sum("say")), on="cue", how="left")
        # Rounding keeps ties as ties, in whatever order the threads added.
        .select(
            *questions.columns,
            abroad=(vote / (say + DOUBT)).round(6),
            agreeing_abroad=count,
            witnesses=witnesses,
        )
    )


def read_as_outsiders(named: pl.DataFrame, tallies: pl.DataFrame) -> pl.DataFrame:
    """Each name with every category (`source`) that other countries would confidently give it."""
    plausible = tallies.filter(
        pl.col("agreeing") >= CONFIDENT * pl.col("places"),
        pl.sum("agreeing").over("cue", "category") >= MIN_AGREEING,
    ).select("cue", source="category")
    questions = named.select("country", "cue").unique().join(plausible.unique(), on="cue")
    trust = pl.when(pl.col("cue").str.contains("…")).then(PIECE).otherwise(1)
    confident = (
        share_abroad(questions, tallies, "source")
        .with_columns(pl.col("abroad") * trust)
        .filter(pl.col("abroad") >= CONFIDENT, pl.col("agreeing_abroad") >= MIN_AGREEING)
    )
    return (
        named.join(confident, on=["country", "cue"])
        .sort("abroad", *readable_first(), descending=True)
        .unique(["row", "source"], keep="first", maintain_order=True)
        .select(
            "row", "country", "categories", "cue", "source", readers="witnesses", expected="abroad"
        )
    )


def readable_first() -> list[pl.Expr]:
    """Sorted descending, breaks a tie between cues in favour of a whole word."""
    cue = pl.col("cue")
    return [~cue.str.contains("[… ]"), cue.str.len_bytes(), cue]
