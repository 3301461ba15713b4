"""Only the page that this server gave out may talk to it."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

ADDRESS = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guard:
    """A foreign Host is a site that has pointed its own name at this computer; a foreign Origin is a site
    that posts here from the user's browser."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self.app = app
        self.hosts = {name if port == 80 else f"{name}:{port}" for name in (ADDRESS, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = PlainTextResponse("Fourfold answers only its own page on this computer.", 403)
        await (self.app if self._allows(scope) else refusal)(scope, receive, send_marked)

    def _allows(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host, origin = headers.get("host"), headers.get("origin")
        is_visit = origin is None and scope["method"] in ("GET", "HEAD")
        return host in self.hosts and (is_visit or origin == f"http://{host}")
