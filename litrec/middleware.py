import logging
import re
from collections.abc import Callable

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.cache import patch_cache_control
from django.utils.deprecation import MiddlewareMixin

logger = logging.getLogger(__name__)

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


class DatabaseDown(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, OperationalError | InterfaceError):
            return None
        logger.warning("The database cannot be used: %s", str(error).partition("\n")[0])
        message = "The database cannot be used just now. Try again in a minute."
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": message}, status=503)
        # Without the request, whose session is in the database.
        return HttpResponse(render_to_string("503.html", {"message": message}), status=503)
