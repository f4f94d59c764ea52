"""Keeping other sites out. Any page that the user has open can send requests to this computer."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

OWN_NAMES = ("127.0.0.1", "localhost")
PRECAUTIONS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class OwnPagesOnly:
    """Refuses a request that names another host, or that another site's page has sent."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_precautions(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(PRECAUTIONS)
            await send(message)

        answer = self.app
        if scope["type"] != "lifespan" and not _is_own(Headers(scope=scope)):
            answer = PlainTextResponse(
                "The playground answers only its own pages, at 127.0.0.1 or localhost.", 403
            )
        await answer(scope, receive, send_with_precautions)


def _is_own(headers: Headers) -> bool:
    host = headers.get("host", "")
    name, _, port = host.partition(":")
    own_host = name in OWN_NAMES and (port.isdecimal() or not port)
    return own_host and headers.get("origin") in (None, f"http://{host}")
