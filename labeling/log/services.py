"""The audit log. A service says what it did, and the request under way says who asked."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse

from labeling.log.models import Event
from labeling.projects.models import Project

View = Callable[[HttpRequest], HttpResponse]
LONGEST = 1000
_request: ContextVar[object] = ContextVar("request", default=None)


@contextmanager
def answering(request: object) -> Iterator[None]:
    """What the block logs is the doing of the request's `user`."""
    token = _request.set(request)
    try:
        yield
    finally:
        _request.reset(token)


def middleware(view: View) -> View:
    def remember(request: HttpRequest) -> HttpResponse:
        with answering(request):
            return view(request)

    return remember


def log(project: Project | None, text: str) -> None:
    """Outside a request it is nobody's: a command's or a worker's."""
    user = getattr(_request.get(), "user", None)
    by = user if isinstance(user, User) else None
    Event.objects.create(project=project, by=by, text=text[:LONGEST])


def events_of(project: Project, reader: User, text: str = "") -> QuerySet[Event]:
    """Newest first. The server's owner also reads the events of accounts."""
    events = Event.objects.filter(
        Q(project=project) | (Q(project=None) if reader.is_superuser else Q())
    )
    if text := text.replace("\0", ""):
        events = events.filter(Q(text__icontains=text) | Q(by__username__iexact=text))
    return events.select_related("by").order_by("-pk")
