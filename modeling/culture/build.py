"""The culture step of a run: learn how cultures differ, and work out what each one needs."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

import polars as pl

from modeling.culture.chains import chains
from modeling.culture.cues import sample_names, tally, with_cues
from modeling.culture.discovery import discover
from modeling.culture.equivalence import Equivalence, Kind
from modeling.culture.evidence import Evidence, differences_path
from modeling.culture.finer import cues_in_places, named_otherwise, telling_cues
from modeling.culture.origins import find_origins
from modeling.culture.settings import MIN_LABELLED, MIN_ON_REQUEST, CultureSettings, Ruling
from modeling.culture.swap import accepted, swap
from modeling.culture.usage import Usage, count_usage
from modeling.functions.labels import distinct_rows
from modeling.label_sets import SET_TYPE
from modeling.network.model import EncodedNames, Model
from modeling.progress import Progress, silent
from modeling.tree import Tree

STAGE = "cultures"
SWAP_AGREES = 0.2
"""Less than a majority, because the model remembers the label that it was trained on."""
LABELLED = pl.col("categories").list.len() > 0
NAMED = pl.List(
    pl.Struct(
        {
            "source": pl.Int32,
            "target": pl.Int32,
            "cue": pl.String,
            "places": pl.UInt32,
            "agreeing": pl.UInt32,
        }
    )
)
Share = Callable[
    ["Study", Evidence, Sequence[Ruling], list[str]], Iterable[tuple[str, pl.DataFrame]]
]
"""Gives `Study.differences` for each of the cultures, from wherever it was worked out."""


def build(
    folder: Path,
    places: pl.DataFrame,
    guesses: pl.DataFrame,
    tree: Tree,
    model: Model,
    settings: CultureSettings,
    seed: int,
    progress: Progress = silent,
    names: EncodedNames | None = None,
    rulings: Sequence[Ruling] = (),
    share: Share | None = None,
    weak_labels: pl.DataFrame | None = None,
) -> None:
    """`places` have their known categories, and `guesses` are the model's local predictions."""
    progress(STAGE, 0)
    if weak_labels is not None:
        places = with_votes(places, weak_labels)
    study = Study(places, guesses, tree, model, seed, names)
    evidence = study.learn(settings)
    evidence.save(folder)
    ready = [code for code in evidence.asked if evidence.labelled.get(code, 0) >= MIN_ON_REQUEST]
    in_turn = ((culture, study.differences(culture, evidence, rulings)) for culture in ready)
    views = share(study, evidence, rulings, ready) if share else in_turn
    for done, (culture, differences) in enumerate(views, 1):
        progress(STAGE, done / len(ready))
        differences.write_parquet(differences_path(folder, culture))


def with_votes(places: pl.DataFrame, weak_labels: pl.DataFrame) -> pl.DataFrame:
    """Add `voted`: each place's weak label, or null."""
    voted = weak_labels.filter("kept").select("place", voted="categories")
    numbers = pl.int_range(places.height, dtype=pl.UInt32, eager=True).to_frame("place")
    return places.with_columns(
        numbers.join(voted, on="place", how="left", maintain_order="left")["voted"]
    )


class Study:
    """Holds the work that all cultures share, so that each further one adds little."""

    def __init__(
        self,
        places: pl.DataFrame,
        guesses: pl.DataFrame,
        tree: Tree,
        model: Model,
        seed: int,
        names: EncodedNames | None = None,
    ) -> None:
        """Nothing is learned from the places that a column `held_out` marks.

        A column `voted` has weak labels, for the countries with few labels from people.
        """
        held_out = places.get_column("held_out", default=False)
        voted = places.get_column("voted", default=pl.lit(None, SET_TYPE))
        self.places = places.select(
            "name", "country", "categories", held_out=held_out, voted=voted
        ).with_row_index("place")
        self.guesses, self.tree, self.model = guesses["categories"], tree, model
        self.seed, self.names = seed, names
        self._usage: Usage | None = None

    def learn(self, settings: CultureSettings) -> Evidence:
        """For every country, asked for or not: its places are foreign to all the others."""
        labelled = dict(self._teachers.group_by("country").len().iter_rows())
        usual = sorted(country for country, size in labelled.items() if size >= MIN_LABELLED)
        equivalences: list[Equivalence] = []
        if settings.method == "equivalences" and len(labelled) > 1:
            equivalences = discover(self._sample, self._named, self._tallies, self.tree)
        origins = (
            find_origins(self.places, self._sample, equivalences)
            .sort("target")
            .group_by("place")
            .agg(origins=pl.struct("target", "source", "percent"))
        )
        kinds = (
            self.places.select(
                "place",
                "country",
                categories=pl.when(LABELLED).then("categories").otherwise(self.guesses),
                guessed=~LABELLED,
            )
            .join(origins, on="place", how="left", maintain_order="left")
            .drop("place")
        )
        groups, group = distinct_rows(kinds)
        return Evidence(
            method=settings.method,
            asked=usual if settings.cultures is None else list(settings.cultures),
            labelled=labelled,
            equivalences=equivalences,
            usage=count_usage(self._teachers),
            groups=groups,
            group=group,
        )

    def differences(
        self, culture: str, evidence: Evidence, rulings: Sequence[Ruling]
    ) -> pl.DataFrame:
        """(place, swapped, confidence, named) for the foreign places that have either."""
        foreign = self.places.with_columns(guess=self.guesses).filter(
            pl.col("country").ne_missing(culture)
        )
        plain = evidence.method == "swap"
        asked = foreign if plain else foreign.filter(~LABELLED)
        predicted = swap(self.model, asked, culture, self.names, plain=plain)
        swapped = (
            accepted(predicted, self.tree.most_specific, plain=plain)
            .join(asked, on="place")
            .filter(pl.col("swapped") != pl.when(LABELLED).then("categories").otherwise("guess"))
            .select("place", "swapped", "confidence")
        )
        named = self._named_otherwise(
            culture, foreign.clear() if plain else foreign, evidence, rulings
        )
        return pl.concat([swapped, named], how="diagonal").sort("place")

    def _named_otherwise(
        self, culture: str, foreign: pl.DataFrame, evidence: Evidence, rulings: Sequence[Ruling]
    ) -> pl.DataFrame:
        confirmed = [ruling for ruling in rulings if ruling.confirmed]
        known: list[Equivalence | Ruling] = [*evidence.equivalences, *confirmed]
        splits = {
            (e.source, e.target) for e in known if (e.culture, e.kind) == (culture, Kind.SPLIT)
        }
        if foreign.is_empty():
            return pl.DataFrame(schema={"place": pl.UInt32, "named": NAMED})
        found = named_otherwise(
            culture, foreign, self._place_cues, self._tallies, splits, self.tree
        )

        # With no split behind it, a finer category needs the place's own country to be known to
        # say otherwise, and the swap to agree with the cue.
        usage = self._usage = self._usage or Usage(evidence.usage, self.tree)
        pairs = found.select("country", "target", "source").unique()
        avoided = pl.Series([usage.avoids(*pair) for pair in pairs.iter_rows()], dtype=pl.Boolean)
        found = found.join(pairs.with_columns(avoided=avoided), on=pairs.columns, nulls_equal=True)
        finer = found.filter(~pl.col("split"), pl.col("differs") | pl.col("avoided"))
        agreed = (
            swap(self.model, foreign.join(finer, on="place", how="semi"), culture, self.names)
            .explode("top", "probabilities")
            .filter(pl.col("probabilities") > SWAP_AGREES)
            .select("place", target="top")
        )
        return (
            pl.concat([found.filter("split"), finer.join(agreed, on=agreed.columns, how="semi")])
            .sort("source")
            .group_by("place")
            .agg(named=pl.struct("source", "target", "cue", "places", "agreeing"))
        )

    @cached_property
    def _teachers(self) -> pl.DataFrame:
        # Functions say the same of a name everywhere, so their votes would drown what locals say.
        by_people = LABELLED | (LABELLED.sum().over("country") >= MIN_LABELLED)
        teachers = (
            self.places.filter(~pl.col("held_out"))
            .drop_nulls("country")
            .select("name", "country", pl.when(by_people).then("categories").otherwise("voted"))
            .filter(LABELLED)
        )
        return teachers.with_columns(chains(teachers))

    @cached_property
    def _sample(self) -> pl.DataFrame:
        return sample_names(self._teachers, self.seed)

    @cached_property
    def _named(self) -> pl.DataFrame:
        return with_cues(self._sample)

    @cached_property
    def _tallies(self) -> pl.DataFrame:
        return tally(self._named)

    @cached_property
    def _place_cues(self) -> pl.DataFrame:
        return cues_in_places(self.places.filter(LABELLED), telling_cues(self._tallies))
