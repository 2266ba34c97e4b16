"""The loop as the overview shows it: each step's state, and the next useful action."""

from dataclasses import dataclass

import numpy as np
from django.contrib.auth.models import User
from django.template.defaultfilters import pluralize
from django.urls import reverse

from labeling.functions.services import function_versions
from labeling.gold.annotating import awaits, part_of
from labeling.gold.services import scoring_version, sets_to_annotate
from labeling.jobs.models import Job
from labeling.places.counts import source_counts
from labeling.places.snapshot import snapshot_of
from labeling.projects.models import Project, Role
from labeling.projects.taxonomy import taxonomy_of
from labeling.review.board import State, board_of
from labeling.review.ledger import ledger_of
from labeling.runs import services as runs
from labeling.runs.results import active_run
from modeling.errors import InputError


@dataclass
class LoopStep:
    title: str
    state: str
    done: bool
    action: str
    page: str
    role: Role
    """The one that the action needs."""
    due: bool = True
    """Whether it would be useful now. The first such step that is not done is the next."""
    optional: bool = False
    urgent: bool = False
    """Others wait for it."""
    posts: bool = False
    job: Job | None = None
    problem: str = ""
    next: bool = False
    url: str = ""


def steps_of(project: Project, user: User, role: Role) -> list[LoopStep]:
    places = snapshot_of(project).size
    taxonomy = taxonomy_of(project)
    mapped = [not taxonomy.is_unmapped(text) for text, _ in source_counts(project)]
    functions = project.functions.filter(enabled=True).count()
    steps = [
        _team(project),
        _places(project, places, unmapped=mapped.count(False)),
        _functions(functions, needed=not any(mapped), has_categories=bool(taxonomy.categories)),
        _gold(project, user, possible=places > 0),
        _training(project, possible=places > 0),
        _review(project),
        LoopStep(
            "Export", "The places with their corrected categories, or the changes alone.",
            False, "Export", "exports:page", Role.REVIEWER, due=places > 0,
        ),
    ]  # fmt: skip
    for step in steps:
        step.url = reverse(step.page, args=[project.slug])
        if not (role.covers(step.role) and step.due):
            step.action = ""
    mine = [step for step in steps if step.action]
    pending = [step for step in mine if not (step.done or step.optional)]
    # With nothing left to do, another function is always useful.
    pending = [step for step in pending if step.urgent] or pending or mine[-1:]
    for step in pending[:1]:
        step.next = True
    return steps


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"


def _team(project: Project) -> LoopStep:
    members = project.memberships.count()
    state = f"{counted(members, 'member')}." if members > 1 else "You can also work alone."
    return LoopStep(
        "Add your team",
        state,
        members > 1,
        "Members",
        "projects:members",
        Role.ADMIN,
        optional=True,
    )


def _places(project: Project, places: int, unmapped: int) -> LoopStep:
    state = f"{counted(places, 'place')}." if places else "Any table with a name column will do."
    if unmapped:
        state += (
            f" {unmapped:,} of their categories cannot vote until mapped on the Categories page."
        )
    step = LoopStep("Import places", state, places > 0, "Import", "places:imports", Role.ADMIN)
    return _with_job(step, project.jobs.filter(places_import__isnull=False).last())


def _functions(functions: int, needed: bool, has_categories: bool) -> LoopStep:
    step = LoopStep(
        "Write functions", "A function votes for a category when, say, a name holds a keyword.",
        functions > 0, "Start", "functions:list", Role.ANNOTATOR, optional=not needed,
    )  # fmt: skip
    if functions:
        step.state = f"{counted(functions, 'function')} in use."
        step.action, step.page = "New function", "functions:new"
    elif not has_categories:
        step.state += " The project has no category yet: add some, or import places that have them."
        step.action, step.page, step.role = "Categories", "projects:categories", Role.ADMIN
    elif not needed:
        step.state += " The imported categories are enough to train."
    return step


def _gold(project: Project, user: User, possible: bool) -> LoopStep:
    version = scoring_version(project)
    step = LoopStep(
        "Build a gold set", "A sample that people label blind gives each run a fair score.",
        version is not None, "Gold sets", "gold:list", Role.ADMIN, possible, optional=True,
    )  # fmt: skip
    if version:
        step.state = f"Runs are scored on {version}, of {counted(version.size, 'place')}."
    if any(awaits(part_of(one, user)) for one in sets_to_annotate(project.pk, user.pk)):
        step.state, step.action = "Places wait for your answers.", "Annotate"
        step.role, step.urgent, step.done, step.optional = Role.ANNOTATOR, True, False, False
    return step


def _training(project: Project, possible: bool) -> LoopStep:
    run, running = active_run(project), runs.open_run(project)
    state, news = "A model learns from the votes, and suggests a fix where it disagrees.", []
    if run:
        if run.places_version != snapshot_of(project).version:
            news.append("places were imported")
        if run.inputs["functions"] != function_versions(project):
            news.append("the functions changed")
        decisions = runs.decisions_since(project, run.last_step)
        told = [*news, f"{counted(decisions, 'decision')} came in"] if decisions else news
        state = f"{run} is active." + (f" Since then {' and '.join(told)}." if told else "")
    step = LoopStep(
        "Train",
        state,
        bool(run) and not news,
        "Retrain" if run else "Train",
        "runs:list",
        Role.ADMIN,
        possible,
        posts=True,
    )
    if running:
        step.action, step.posts, step.done = "Watch", False, False
    return _with_job(step, project.jobs.filter(run__isnull=False).last())


def _review(project: Project) -> LoopStep:
    step = LoopStep(
        "Review suggestions", "Accept or reject them on a map, for each culture.",
        False, "Review", "review:map", Role.REVIEWER, due=active_run(project) is not None,
    )  # fmt: skip
    if step.due:
        try:
            waiting = int(np.count_nonzero(board_of(project).state == State.OPEN))
        except InputError as error:
            step.problem = str(error)
        else:
            decided = len(ledger_of(project).standing_rows())
            step.state = (
                f"{counted(waiting, 'open suggestion')}, {counted(decided, 'place')} decided."
            )
            step.done = not waiting
    return step


def _with_job(step: LoopStep, latest: Job | None) -> LoopStep:
    if latest and latest.is_open:
        step.job = latest
    elif latest and latest.error:
        step.problem = f"{latest.title} failed. {latest.error}"
    return step
