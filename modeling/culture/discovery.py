"""Find equivalences: read a country's names as outsiders would, and see what locals say instead."""

from collections import Counter, defaultdict

import polars as pl

from modeling.culture.cues import read_as_outsiders, share_abroad
from modeling.culture.equivalence import Equivalence, Kind
from modeling.culture.resemblance import PAIR, resemblances
from modeling.culture.settings import MIN_ON_REQUEST
from modeling.culture.significance import SWOLLEN, significant
from modeling.tree import Tree

EXAMPLES = 5
MIN_LEANING = 5

col = pl.col


def discover(
    sample: pl.DataFrame, named: pl.DataFrame, tallies: pl.DataFrame, tree: Tree
) -> list[Equivalence]:
    """`named` is `sample` with a row for each cue of each name."""
    readings = read_as_outsiders(named, tallies)
    pairs = _with_kinship(_disagreements(readings, tallies, sample), sample, tree)
    pairs = pairs.join(resemblances(pairs.filter(SWOLLEN), sample), on=PAIR, how="left")
    return _judge(pairs, readings, sample)


def _judge(pairs: pl.DataFrame, readings: pl.DataFrame, sample: pl.DataFrame) -> list[Equivalence]:
    leaning = defaultdict(list)
    leans = (col("agreeing") >= MIN_LEANING) & (col("weight") > col("kept_weight"))
    for country, source, target in pairs.filter(leans)[PAIR].iter_rows():
        leaning[source, target].append(country)

    found = _without_mirrors(significant(pairs)).sort("agreeing", *PAIR, descending=True)
    whole = [
        row["whole"]
        and not row["narrower"]
        and not _depends_on_name(readings, found, row["country"], row["source"], row["target"])
        for row in found.iter_rows(named=True)
    ]
    found = (
        found.with_columns(whole=pl.Series(whole, dtype=pl.Boolean))
        # A second target for all the same places is a label that comes along, not a name for them.
        .filter(~col("whole") | (col("whole").cum_sum().over("country", "source") == 1))
        .with_columns(sources=col("whole").sum().over("country", "target"))
    )
    return [
        Equivalence(
            culture=row["country"],
            source=row["source"],
            target=row["target"],
            kind=_kind(row["whole"], row["sources"], row["share"]),
            confidence=min(round(row["share"], 2), 0.99),
            places=row["places"],
            agreeing=row["agreeing"],
            kept=row["kept"],
            examples=tuple(sample["name"].gather(row["rows"][:EXAMPLES])),
            cues=tuple(cue for cue, _ in Counter(row["cues"]).most_common(EXAMPLES)),
            exclusive=row["exclusive"],
            shared_by=tuple(sorted(set(leaning[row["source"], row["target"]]) - {row["country"]})),
        )
        for row in found.iter_rows(named=True)
    ]


def _without_mirrors(found: pl.DataFrame) -> pl.DataFrame:
    """That only Brazil says Churrascaria is one equivalence, not one for each other country."""
    own_words = found.filter("exclusive", "whole").select(source="target", target="source")
    mirrors = found.filter(~col("exclusive")).join(own_words, on=["source", "target"], how="semi")
    lumped = found.filter("whole", col("whole").sum().over("country", "target") > 1)
    # What one country lumps together, the others tell apart by name.
    apart = lumped.select(source="target", target="source", apart=True).unique()
    return (
        found.join(mirrors, on=PAIR, how="anti")
        .join(apart, on=["source", "target"], how="left")
        .with_columns(col("whole") & col("apart").is_null())
    )


def _kind(whole: bool, sources: int, share: float) -> Kind:
    if not whole:
        return Kind.SPLIT
    if sources > 1:
        return Kind.LUMPING
    return Kind.RENAMING if share >= 0.8 else Kind.PREFERENCE


def _disagreements(
    readings: pl.DataFrame, tallies: pl.DataFrame, sample: pl.DataFrame
) -> pl.DataFrame:
    """One row for each country, category read (source) and category written instead (target)."""
    kept = col("categories").list.contains(col("source"))
    # A doubtful reading counts for little, and for less still beside a better one of the same name.
    weight = col("expected") ** 3 / col("expected").max().over("row")
    others = col("weight").filter(~kept)
    totals = {
        "places": pl.len(),
        "kept": kept.sum(),
        "all_weight": col("weight").sum(),
        "kept_weight": (col("weight") * kept).sum(),
        "effective_others": others.sum() ** 2 / (others**2).sum(),
    }
    by_cue = ["country", "source", "cue"]
    readings = readings.with_columns(
        weight=weight, with_cue=pl.len().over(by_cue), kept_with_cue=kept.sum().over(by_cue)
    )
    rivals = readings.select("row", target="source", rival="expected")
    instead = (
        readings.filter(~kept)
        .explode("categories")
        .rename({"categories": "target"})
        # Where outsiders would sooner have said the target, the name shows no disagreement.
        .join(rivals, on=["row", "target"], how="left")
        .filter(col("rival").fill_null(0) < col("expected"))
    )
    rates = _rates(sample)
    return (
        share_abroad(instead, tallies, "target")
        .with_columns(moved=pl.len().over(*by_cue, "target"))
        .sort("expected", "row", descending=True)
        .group_by(PAIR)
        .agg(
            pl.sum("weight"),
            pl.mean("abroad"),
            pl.median("readers"),
            agreeing=pl.len(),
            words=pl.col("cue").str.strip_chars("…").str.head(4).n_unique(),
            by_whole_words=(~col("cue").str.contains("…")).sum(),
            expected=pl.mean("expected"),
            misled=(
                (col("moved") > col("kept_with_cue")) & (col("moved") >= 0.4 * col("with_cue"))
            ).sum(),
            rows="row",
            cues="cue",
        )
        .join(readings.group_by("country", "source").agg(**totals), on=["country", "source"])
        .join(_prefixed(rates, "source"), on=["country", "source"])
        .join(_prefixed(rates, "target"), on=["country", "target"])
    )


def _with_kinship(pairs: pl.DataFrame, sample: pl.DataFrame, tree: Tree) -> pl.DataFrame:
    """Signs that two categories are near in meaning: places that have both, and the tree."""
    together = (
        sample.select(source="categories", target="categories")
        .explode("source")
        .explode("target")
        .group_by("source", "target")
        .len("together")
    )
    ends = pairs.select("source", "target").rows()
    return (
        pairs.with_columns(
            wider=pl.Series([b in tree.ancestors(a) for a, b in ends], dtype=pl.Boolean),
            narrower=pl.Series([a in tree.ancestors(b) for a, b in ends], dtype=pl.Boolean),
        )
        .join(together, on=["source", "target"], how="left")
        .with_columns(col("together").fill_null(0))
    )


def _rates(sample: pl.DataFrame) -> pl.DataFrame:
    """How much each country uses each category, beside the other countries' average."""
    sizes = sample.group_by("country").len("size").filter(col("size") >= MIN_ON_REQUEST)
    used = sample.explode("categories").group_by("country", category="categories").len("names")

    def others(value: pl.Expr) -> pl.Expr:
        return value.sum().over("category") - value

    return (
        sizes.join(used.select("category").unique(), how="cross")
        .join(used, on=["country", "category"], how="left")
        .fill_null(0)
        .with_columns(rate=col("names") / col("size"))
        .with_columns(
            rate_abroad=others(col("rate")) / max(len(sizes) - 1, 1),
            users=others((col("names") >= 3).cast(pl.UInt32)),
        )
        .drop("size")
    )


def _prefixed(rates: pl.DataFrame, role: str) -> pl.DataFrame:
    figures = pl.exclude("country", "category").name.prefix(f"{role}_")
    return rates.select("country", col("category").alias(role), figures)


def _depends_on_name(
    readings: pl.DataFrame, found: pl.DataFrame, country: str, source: int, target: int
) -> bool:
    """Whether the cue tells which of these places get the target, as with ramen and sushi."""
    names = readings.filter(country=country, source=source).with_columns(
        with_cue=pl.len().over("cue")
    )
    left_out = names.filter(~col("categories").list.contains(target))
    # A pocket is a cue whose places nearly all keep the source, or take another of its targets.
    # With any other label, outsiders have only misread the cue.
    rivals = [source, *found.filter(country=country, source=source)["target"]]
    pockets = (
        left_out.explode("categories")
        .filter(col("categories").is_in(rivals))
        .group_by("cue", "with_cue", "categories")
        .len()
        .filter(col("len") >= 4, col("len") >= 0.8 * col("with_cue"))
    )
    return 2 * int(pockets["len"].sum()) > len(left_out)
