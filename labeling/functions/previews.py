"""What the editor shows of a draft, with categories and functions under their names."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User

from labeling.functions import workbench
from labeling.gold.services import hidden_from
from labeling.places.snapshot import Snapshot, snapshot_of
from labeling.projects.models import Project
from labeling.projects.taxonomy import taxonomy_of
from modeling.functions import discovery
from modeling.functions.evidence import Evidence
from modeling.functions.kinds import Function
from modeling.functions.preview import Show, preview


def preview_of(
    project: Project,
    user: User,
    draft: Mapping[str, Any],
    saved_as: int | None,
    show: Show,
    seed: int,
) -> dict[str, Any]:
    snapshot = snapshot_of(project)
    function = _runnable(project, snapshot, draft)
    result = preview(_seen_by(user, project, snapshot), function, saved_as, show, seed)
    taxonomy = taxonomy_of(project)
    against = [vote for example in result["examples"] for vote in example["against"]]
    others = result["functions"] + against
    named = project.functions.filter(pk__in={other["id"] for other in others})
    names = dict(named.values_list("pk", "name"))
    for other in others:
        other["name"] = names.get(other["id"], "")
    for labelled in result["examples"] + against:
        for key in labelled.keys() & {"labels", "imported", "decided"}:
            labelled[key] = taxonomy.labels(labelled[key])
    for row in result["imported_categories"]:
        row["category"] = taxonomy.label(row["category"])
    hits = zip(draft.get("keywords", []), result.pop("keyword_hits"), strict=True)
    return result | {"keywords": [{"keyword": keyword, "places": n} for keyword, n in hits]}


def refinements_of(
    project: Project, draft: Mapping[str, Any], saved_as: int | None, user: User
) -> dict[str, Any]:
    snapshot = snapshot_of(project)
    function = _runnable(project, snapshot, draft)
    return discovery.refinements(_seen_by(user, project, snapshot), function, saved_as)


def next_keywords(project: Project, user: User) -> list[dict[str, Any]]:
    found = discovery.next_keywords(_seen_by(user, project, snapshot_of(project)))
    return [row | {"labels": taxonomy_of(project).labels(row["labels"])} for row in found]


def _runnable(project: Project, snapshot: Snapshot, draft: Mapping[str, Any]) -> Function:
    """The workbench's names outlast a change of categories, so they come without those."""
    if workbench.is_imported(draft):
        draft = {**draft, "answers": snapshot.frame.select("place", "categories")}
    return workbench.runnable(project, snapshot, draft)


def _seen_by(user: User, project: Project, snapshot: Snapshot) -> Evidence:
    return replace(workbench.evidence_of(project, snapshot), hidden=hidden_from(project, user))
