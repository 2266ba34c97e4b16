"""A run's cultures, with the project's rulings, limits and decisions applied as they stand now."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from django.contrib.auth.models import User

from labeling.cultures.following import follow_differences, follow_evidence, follow_pairs
from labeling.gold.services import hidden_from
from labeling.places.snapshot import Snapshot, snapshot_of
from labeling.projects.models import Project
from labeling.projects.taxonomy import Taxonomy, shape_of, taxonomy_of
from labeling.review.ledger import Ledger, ledger_of
from labeling.review.models import LOCAL
from labeling.runs.models import Run
from labeling.storage import Memo
from modeling.countries import country_code, country_name, languages_of
from modeling.culture.cases import Cases, Census, Groups
from modeling.culture.equivalence import Kind
from modeling.culture.evidence import Evidence, computed_cultures, read_differences
from modeling.culture.reasons import reason
from modeling.culture.rulebook import Rulebook
from modeling.culture.settings import MIN_ON_REQUEST, Rules, Ruling
from modeling.culture.tally import UNDECIDED, Decisions, Tally
from modeling.culture.translation import Translator
from modeling.culture.usage import Usage
from modeling.culture.view import View
from modeling.errors import InputError

VIEWS_IN_MEMORY = 256

_evidence: Memo[Evidence] = Memo()
_usage: Memo[Usage] = Memo()
_rulebooks: Memo[Rulebook] = Memo()
_relabelled: Memo["_Relabelled"] = Memo()
_census: Memo[Census] = Memo()
_views: Memo[tuple[Hashable, View]] = Memo(VIEWS_IN_MEMORY)
_decisions: Memo[Decisions] = Memo(VIEWS_IN_MEMORY)


@dataclass(frozen=True)
class Culture:
    code: str
    name: str
    labelled: int
    ready: bool


@dataclass(frozen=True)
class _Relabelled:
    run_version: Hashable
    rows: np.ndarray
    """Of the ledger: the decisions that `groups` has taken in."""
    places: np.ndarray
    groups: Groups


class Cultures:
    """Made for one request. What is costly stays in memory until its inputs change."""

    def __init__(self, run: Run, reader: User | None = None) -> None:
        self.run, self.project, self.reader = run, run.project, reader
        shape, self.taxonomy = shape_of(self.project), taxonomy_of(self.project)
        self._run_version = run.pk, shape, self.taxonomy.limits
        self._tallies: dict[str, Tally] = {}

    @cached_property
    def ledger(self) -> Ledger:
        return ledger_of(self.project)

    @cached_property
    def snapshot(self) -> Snapshot:
        return snapshot_of(self.project)

    @cached_property
    def evidence(self) -> Evidence:
        def load() -> Evidence:
            return follow_evidence(Evidence.load(folder_of(self.run)), self.taxonomy)

        return _evidence.get(self.project.uid, self._run_version, load)

    @cached_property
    def usage(self) -> Usage:
        def count() -> Usage:
            return Usage(self.evidence.usage, self.taxonomy.tree)

        return _usage.get(self.project.uid, self._run_version, count)

    @cached_property
    def hidden(self) -> pl.Series:
        """Places whose categories the reader must not learn, since they are annotating them."""
        places = hidden_from(self.project, self.reader) if self.reader else None
        return pl.Series(places, dtype=pl.UInt32)

    @cached_property
    def computed(self) -> list[str]:
        return computed_cultures(folder_of(self.run))

    @cached_property
    def rules(self) -> Rules:
        return rules_of(self.project)

    @cached_property
    def rulebook(self) -> Rulebook:
        def read() -> Rulebook:
            return Rulebook(self.evidence.equivalences, self.rules)

        return _rulebooks.get(self.project.uid, (self._run_version, self.rules.rulings), read)

    @cached_property
    def rules_version(self) -> Hashable:
        """The same in every process."""
        return (self.run.pk, self.project.taxonomy_revision), self.rules.rulings

    def all(self) -> list[Culture]:
        cultures = [
            Culture(
                code, country_name(code), self.evidence.labelled.get(code, 0), code in self.computed
            )
            for code in {*self.evidence.asked, *self.computed}
        ]
        return sorted(cultures, key=lambda culture: culture.name)

    def translator(self, code: str) -> Translator:
        return Translator(code, self.rulebook, self.usage, self.taxonomy.tree)

    @cached_property
    def groups(self) -> Groups:
        """The places with their local decisions."""

        def relabel(held: _Relabelled | None) -> _Relabelled:
            if held is None or held.run_version != self._run_version:
                none = np.zeros(0, np.uint32)
                held = _Relabelled(self._run_version, none, none, Groups.of(self.evidence))
            decisions, rows = self.ledger.decisions, self.ledger.standing_rows()
            places = decisions["place"].to_numpy()[rows]
            new = rows[~np.isin(rows, held.rows, kind="table")]
            freed = held.places[~np.isin(held.places, places, kind="table")]
            changes = decisions.select("place", "categories")[new], pl.DataFrame({"place": freed})
            groups = held.groups.relabelled(pl.concat(changes, how="diagonal"))
            return _Relabelled(self._run_version, rows, places, groups)

        version = self._run_version, self.ledger.version(LOCAL)
        return _relabelled.update(self.project.uid, version, relabel).groups

    @cached_property
    def census(self) -> Census:
        """Of all places but the retired ones."""

        def count() -> Census:
            retired = self.snapshot.places["retired"].head(len(self.groups.group))
            return Census(self.groups, ~retired.to_numpy())

        return _census.get(self.project.uid, (self.groups, self.snapshot.version), count)

    def view(self, code: str) -> View:
        """Before the culture's own decisions."""
        inputs = self.groups, self.rulebook, self.taxonomy.tree

        def follow(held: tuple[Hashable, View] | None) -> tuple[Hashable, View]:
            if held and held[0] == self._run_version:
                return self._run_version, held[1].following(*inputs)
            differences = read_differences(folder_of(self.run), code)
            cases = Cases.of(self.groups, follow_differences(differences, self.taxonomy))
            view = View.of(cases, self.translator(code))
            return self._run_version, view

        return _views.update((self.project.uid, code), inputs, follow)[1]

    def decisions(self, code: str) -> Decisions:
        def read() -> Decisions:
            in_run = pl.col("place") < len(self.evidence.group)
            return Decisions(self.ledger.standing(code).filter(in_run))

        if not self.ledger.made[code]:
            return UNDECIDED
        version = self._run_version, self.ledger.version(code)
        return _decisions.get((self.project.uid, code), version, read)

    def tally(self, code: str, census: Census | None = None) -> Tally:
        """How the culture's view, with its decisions, differs from the local one."""
        if census:
            return Tally(self.view(code), census, self.decisions(code))
        if code not in self._tallies:
            self._tallies[code] = self.tally(code, self.census)
        return self._tallies[code]

    def reason(self, code: str, place: int) -> str:
        """Empty where the culture has no suggestion."""
        said = self.view(code).translation(place)
        return reason(code, said.steps, self.name) if said else ""

    def name(self, category: int) -> str:
        return self.taxonomy.categories[category].name


def folder_of(run: Run) -> Path:
    return run.folder / "cultures"


def rules_of(project: Project) -> Rules:
    rows = project.rulings.order_by("pk").values_list(
        "culture", "source", "target", "confirmed", "kind"
    )
    taxonomy = taxonomy_of(project)
    return Rules(
        rulings=tuple(follow_pairs([Ruling(*row[:4], Kind(row[4])) for row in rows], taxonomy)),
        limits=taxonomy.limits,
    )


def cultures_of(run: Run) -> list[Culture]:
    return Cultures(run).all()


def require_enough_data(run: Run, text: str) -> str:
    """The code of a country that has enough labelled places to be a culture."""
    code = country_code(text)
    labelled = Cultures(run).evidence.labelled.get(code, 0)
    if labelled < MIN_ON_REQUEST:
        raise InputError(
            f"{country_name(code)} has too little data to offer anything: {labelled} labelled "
            f"{'place' if labelled == 1 else 'places'}, where a culture needs {MIN_ON_REQUEST}."
        )
    return code


def require_culture(run: Run, text: str) -> str:
    """The code of a culture whose view can be read now."""
    code = require_enough_data(run, text)
    if code not in Cultures(run).computed:
        raise InputError(
            f"Run {run.number} does not cover {country_name(code)}. "
            "An admin can add it on the Cultures page."
        )
    return code


def suggestions(run: Run, code: str) -> pl.DataFrame:
    """place, before, categories, confidence, equivalences (keys) and case, in order of place.

    Only foreign places that the culture would categorise differently, decided there or not.
    """
    return Cultures(run).view(code).suggestions


def reasons(run: Run, code: str, rows: pl.DataFrame) -> pl.Series:
    """For rows with a `place`. Null where the culture has no suggestion."""
    cultures = Cultures(run)
    view = cultures.view(code)
    suggested, translations = view.suggestions.select("place", "case"), view.translations
    cases = rows.select("place").join(suggested, on="place", how="left", maintain_order="left")
    words = {
        case: reason(code, translations[case].steps, cultures.name)
        for case in cases["case"].drop_nulls().unique()
    }
    return cases["case"].replace_strict(words, default=None, return_dtype=pl.String).alias("reason")


def local_name(taxonomy: Taxonomy, category: int, code: str) -> str | None:
    """What the taxonomy calls the category in the culture's language, if it says."""
    names: dict[str, str] = taxonomy.categories[category].names
    if not names:
        return None
    by_tag = {tag.replace("_", "-").lower(): name for tag, name in names.items()}
    tags = [tag for one in languages_of(code) for tag in (f"{one}-{code.lower()}", one)]
    return next((by_tag[tag] for tag in tags if tag in by_tag), None)
