from collections.abc import Callable
from typing import Any, TypeVar

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.api import ProjectAPI, validated
from labeling.gold import adjudicating, annotating, sets, shapes, tasks
from labeling.gold import serializers as takes
from labeling.gold.blindness import look
from labeling.gold.browsing import find_places
from labeling.gold.drafts import delete_set
from labeling.gold.gate import hand_in
from labeling.gold.guidelines import guidelines_version, make_example, save_guidelines
from labeling.gold.importing import Imported
from labeling.gold.models import Annotator, GoldSet
from labeling.gold.report import SetFigures, set_figures
from labeling.gold.settling import freeze
from labeling.jobs.api import JobSerializer
from labeling.jobs.calls import LARGE_FILE, PREFER, is_large
from labeling.prepared import first, prepared
from labeling.projects.models import Role
from labeling.projects.taxonomy import taxonomy_of

F = TypeVar("F", bound=Callable[..., Any])
ANNOTATORS = dict.fromkeys(["GET", "POST", "PUT"], Role.ANNOTATOR)
REVIEWERS = dict.fromkeys(["GET", "POST", "PUT", "DELETE"], Role.REVIEWER)


def gives(
    shape: Any, request: Any = None, status: int = 200, deferrable: bool = False, **more: Any
) -> Callable[[F], F]:
    """The schema of a call, with its answer taken from the type that mypy checks."""
    responses = {status: resolve_type_hint(shape)}  # type: ignore[no-untyped-call]
    if deferrable:
        responses[202], more["parameters"] = JobSerializer, [PREFER]
    return extend_schema(request=request, responses=responses, **more)


class ImportAPI(ProjectAPI):
    @gives(Imported, {"multipart/form-data": takes.LabelsFile}, 201, deferrable=True)
    def post(self, request: Request, slug: str) -> Response:
        """Import reviewed labels, gold labels or annotations. `id` is that of their gold set."""
        data = validated(takes.LabelsFile, request.data)
        file = data.pop("file")
        large = file.size > LARGE_FILE or is_large(self.project)
        return tasks.import_labels.respond(
            self, f"Importing {file.name}", data, file=file, large=large, status=201
        )


class SetsAPI(ProjectAPI):
    roles = {"GET": Role.ANNOTATOR}

    @gives(list[shapes.Summary], operation_id="gold_list")
    def get(self, request: Request, slug: str) -> Response:
        return Response([shapes.summary(one) for one in self.project.gold_sets.order_by("pk")])

    @gives(shapes.Summary, takes.GoldSample, 201, deferrable=True)
    def post(self, request: Request, slug: str) -> Response:
        """Draw a stratified sample, and open its guideline phase."""
        sample = validated(takes.GoldSample, request.data)
        title, large = f"Drawing {sample['size']:,} places", is_large(self.project)
        return tasks.draw.respond(self, title, sample, large=large, status=201)


@prepared
def _numbered(project: int, id: int) -> QuerySet[GoldSet]:
    return GoldSet.objects.filter(project=project, pk=id)


class InSetAPI(ProjectAPI):
    gold_set: GoldSet

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        found = first(_numbered(self.project.pk, kwargs["id"]))
        if found is None:
            raise Http404("The project has no such gold set.")
        self.gold_set, found.project = found, self.project

    def overview(self) -> Response:
        return Response(shapes.overview(self.gold_set, self.user, self.role))

    def work(self, act: Callable[[Annotator], None] = lambda _: None) -> Response:
        """The caller's next task, after the act."""
        with annotating.at_work(self.gold_set, self.user) as annotator:
            act(annotator)
            task = annotating.next_task(annotator)
        return Response(shapes.work(annotator, task))

    def case(self, number: int) -> Response:
        place = adjudicating.visible_place(self.gold_set, self.user, number)
        return Response(shapes.cases(self.project, [place.pk])[0])


class SetAPI(InSetAPI):
    roles = {"GET": Role.ANNOTATOR}

    @gives(shapes.Overview)
    def get(self, request: Request, slug: str, id: int) -> Response:
        return self.overview()

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Delete the set with its answers and versions. Its places go back to training."""
        delete_set(self.gold_set)
        return Response(status=204)


class AnnotatorsAPI(InSetAPI):
    @gives(shapes.Overview, takes.GoldAnnotator)
    def post(self, request: Request, slug: str, id: int) -> Response:
        sets.add_annotator(self.gold_set, **validated(takes.GoldAnnotator, request.data))
        return self.overview()


class AnnotatorAPI(InSetAPI):
    @gives(shapes.Overview)
    def delete(self, request: Request, slug: str, id: int, name: str) -> Response:
        """Their places go back to the pool, unless their answers have come to count."""
        sets.remove_annotator(get_object_or_404(self.gold_set.annotators, name=name))
        return self.overview()


class MainPhaseAPI(InSetAPI):
    @gives(shapes.Overview)
    def post(self, request: Request, slug: str, id: int) -> Response:
        """End the guideline phase, once every reference place is settled."""
        sets.start_main_phase(self.gold_set)
        return self.overview()


class VersionsAPI(InSetAPI):
    @gives(shapes.Frozen)
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Freeze the labels. With no change since the last version, that one is given."""
        return Response(shapes.frozen(freeze(self.gold_set, by=self.user)))


class NextTaskAPI(InSetAPI):
    roles = ANNOTATORS

    @gives(shapes.Work)
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Take a task, or get the one that the caller has open."""
        return self.work()


class PreviousTaskAPI(InSetAPI):
    roles = ANNOTATORS

    @gives(shapes.Work, parameters=[takes.GoldPrevious])
    def get(self, request: Request, slug: str, id: int) -> Response:
        """The caller's last task, to answer it again."""
        before = validated(takes.GoldPrevious, request.query_params)["before"]
        annotator = annotating.annotator_in(self.gold_set, self.user)
        return Response(shapes.work(annotator, annotating.previous_task(annotator, before)))


class TaskAPI(InSetAPI):
    roles = ANNOTATORS

    @gives(shapes.Work, takes.GoldAnswer)
    def put(self, request: Request, slug: str, id: int, task: int) -> Response:
        """Save an answer, and take the next task."""
        data = validated(takes.GoldAnswer, request.data)
        categories = taxonomy_of(self.project).resolve(data["categories"])
        return self.work(lambda who: annotating.answer(who, task, categories, data["note"]))


class SkipAPI(InSetAPI):
    roles = ANNOTATORS

    @gives(shapes.Work)
    def post(self, request: Request, slug: str, id: int, task: int) -> Response:
        """Leave the place to others or to the end, and take the next task."""
        return self.work(lambda who: annotating.skip(who, task))


class HandInAPI(InSetAPI):
    roles = ANNOTATORS

    @gives(shapes.Work)
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Be measured against the gate. Below it, the task given is the first to revise."""
        hand_in(self.gold_set, self.user)
        return self.work()


class DisputeAPI(InSetAPI):
    roles = REVIEWERS

    @gives(shapes.Dispute, parameters=[takes.GoldAfter])
    def get(self, request: Request, slug: str, id: int) -> Response:
        """The next place to adjudicate."""
        after = validated(takes.GoldAfter, request.query_params)["after"]
        place, disputed = adjudicating.next_dispute(self.gold_set, self.user, after)
        case = shapes.cases(self.project, [place.pk])[0] if place else None
        return Response(shapes.Dispute(case=case, disputed=disputed))


class PlacesAPI(InSetAPI):
    roles = REVIEWERS

    @gives(shapes.Cases, parameters=[takes.PlaceFilters], operation_id="gold_places_list")
    def get(self, request: Request, slug: str, id: int) -> Response:
        """Places with their answers: those that an agreement figure rests on, for example."""
        filters = validated(takes.PlaceFilters, request.query_params)
        page = find_places(self.gold_set, self.user, **filters)
        results = shapes.cases(self.project, page)
        return Response(shapes.Cases(count=page.paginator.count, results=results))


class PlaceAPI(InSetAPI):
    roles = REVIEWERS

    @gives(shapes.Case)
    def get(self, request: Request, slug: str, id: int, number: int) -> Response:
        return self.case(number)

    @gives(shapes.Case, takes.GoldDecision)
    def put(self, request: Request, slug: str, id: int, number: int) -> Response:
        """Decide a disputed place, or correct a settled one."""
        data = validated(takes.GoldDecision, request.data)
        categories = taxonomy_of(self.project).resolve(data["categories"])
        adjudicating.decide(
            self.gold_set, number, categories, by=self.user, correct=data["correct"]
        )
        return self.case(number)

    @gives(shapes.Case)
    def delete(self, request: Request, slug: str, id: int, number: int) -> Response:
        """Undo the decision."""
        adjudicating.undo_decision(self.gold_set, number, by=self.user)
        return self.case(number)


class ExampleAPI(InSetAPI):
    roles = REVIEWERS

    @gives(shapes.Case)
    def post(self, request: Request, slug: str, id: int, number: int) -> Response:
        """Put the place in the guidelines. It then counts neither for the gate nor as gold."""
        make_example(self.gold_set, number, by=self.user)
        return self.case(number)


class GuidelinesAPI(InSetAPI):
    roles = {"GET": Role.ANNOTATOR, "PUT": Role.REVIEWER}

    @gives(shapes.ShownGuidelines, parameters=[takes.GoldGuidelinesVersion])
    def get(self, request: Request, slug: str, id: int) -> Response:
        number = validated(takes.GoldGuidelinesVersion, request.query_params)["version"]
        return Response(shapes.guidelines(self.project, guidelines_version(self.gold_set, number)))

    @gives(shapes.ShownGuidelines, takes.GoldGuidelines)
    def put(self, request: Request, slug: str, id: int) -> Response:
        """Save the next version."""
        data, taxonomy = validated(takes.GoldGuidelines, request.data), taxonomy_of(self.project)
        for section in data["sections"]:
            section["category"] = taxonomy.resolve([section["category"]])[0]
        saved = save_guidelines(self.gold_set, **data, by=self.user)
        return Response(shapes.guidelines(self.project, saved))


class AgreementAPI(InSetAPI):
    roles = REVIEWERS

    @gives(SetFigures, parameters=[takes.GoldWho])
    def get(self, request: Request, slug: str, id: int) -> Response:
        everyone = validated(takes.GoldWho, request.query_params)["everyone"]
        return Response(set_figures(self.gold_set, look(self.gold_set, self.user), everyone))
