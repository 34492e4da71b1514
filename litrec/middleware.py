import re
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_cache_control

POLICY = (
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; "
    "object-src 'none'; frame-ancestors 'none'"
)

Handler = Callable[[HttpRequest], HttpResponse]


def guard(get_response: Handler) -> Handler:
    """Nothing but our own scripts runs in a page, and no shared cache keeps one."""

    def guarded(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        patch_cache_control(response, private=True)
        return response

    return guarded


def admit_probes(get_response: Handler) -> Handler:
    def admitted(request: HttpRequest) -> HttpResponse:
        if re.match(settings.OPERATOR_PATHS, request.path[1:]):
            request.META["HTTP_HOST"] = "localhost"
        return get_response(request)

    return admitted
