import hashlib
import itertools
import secrets
from datetime import timedelta

from axes.utils import reset
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from labeling.accounts.models import Token
from labeling.log.services import log
from labeling.prepared import first, prepared
from modeling.errors import InputError

LINK_LIFETIME = timedelta(days=7)


def find_user(username: str) -> User | None:
    return User.objects.filter(username__iexact=User.normalize_username(username.strip())).first()


def user_named(username: str) -> User:
    """The user of that name, who is created, with no password, if there is none."""
    if user := find_user(username):
        return user
    user = User(username=username.strip())
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise InputError(f"{username!r} cannot be a username. {error.messages[0]}") from error
    user.save()
    return user


def owner() -> User:
    """Whoever runs the server. They are an admin of every project."""
    if user := User.objects.filter(is_superuser=True).order_by("pk").first():
        return user
    # A member who happens to be called "owner" must not inherit the server.
    names = itertools.chain(["owner"], (f"owner{n}" for n in itertools.count(2)))
    return User.objects.create_superuser(next(name for name in names if not find_user(name)))


def api_token(user: User) -> str:
    log(None, f"Made an API token for {user}.")
    return _issue(user, Token.Kind.API)


def api_tokens_of(user: User) -> QuerySet[Token]:
    return user.tokens.filter(kind=Token.Kind.API).order_by("-pk")


def revoke_token(user: User, pk: int) -> None:
    get_object_or_404(api_tokens_of(user), pk=pk).delete()
    log(None, f"Revoked an API token of {user}.")


def user_of_api_token(secret: str) -> User | None:
    return first(_users_of_api_token(_digest(secret)))


def sign_in_path(user: User) -> str:
    """A path that signs the user in once."""
    return _link(user, Token.Kind.LINK)


def join_path(user: User) -> str:
    """A path on which the user chooses a password, once: an invitation, or a reset."""
    log(None, f"Made a link that sets the password of {user}.")
    return _link(user, Token.Kind.JOIN)


def fresh_link(secret: str, kind: Token.Kind) -> Token | None:
    tokens = Token.objects.select_related("user").filter(kind=kind, digest=_digest(secret))
    fresh = tokens.filter(user__is_active=True, created_at__gt=timezone.now() - LINK_LIFETIME)
    return fresh.first()


def use_up(token: Token) -> bool:
    """Of two requests at once, only one deletes the row."""
    return token.delete()[0] > 0


def save_password(form: "SetPasswordForm[User]") -> User:
    """This also ends the user's other sessions and their unused links, and lifts a lock-out."""
    user = form.save()
    user.tokens.exclude(kind=Token.Kind.API).delete()
    reset(username=user.username)
    log(None, f"Set the password of {user}.")
    return user


def _link(user: User, kind: Token.Kind) -> str:
    user.tokens.filter(kind=kind).delete()
    return reverse(f"accounts:{kind}", args=[_issue(user, kind)])


def _issue(user: User, kind: Token.Kind) -> str:
    secret = secrets.token_hex(20)
    Token.objects.create(user=user, kind=kind, digest=_digest(secret))
    return secret


@prepared
def _users_of_api_token(digest: str) -> QuerySet[User]:
    return User.objects.filter(tokens__kind=Token.Kind.API, tokens__digest=digest, is_active=True)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
