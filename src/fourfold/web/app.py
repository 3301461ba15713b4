"""The server. It holds no state: each request brings all its data, and its copy ends with it."""

import socket
import tempfile
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

import uvicorn
from jinja2 import ChoiceLoader, PackageLoader
from markupsafe import Markup
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from fourfold.errors import InputError
from fourfold.options import DECLARED
from fourfold.views.html import document
from fourfold.web import answers
from fourfold.web.form import CHOICES, FIELDS, LABELS, PLANNED, REPORTS, Form, mistake
from fourfold.web.guard import Guard

MEGABYTE = 1_000_000
_ANSWERS: dict[str, Callable[[Form, Path], Any]] = {
    "counts": answers.of_counts,
    "rates": answers.of_rates,
    "plan": answers.of_plan,
    "prevalence": answers.of_prevalence,
    "table": answers.of_table,
    "printout": answers.of_printout,
    "columns": answers.columns_of,
    "file": answers.of_file,
}


def application(port: int, megabytes: int) -> Guard:
    front, most = _front_page(megabytes), megabytes * MEGABYTE

    async def show(request: Request) -> Response:
        return HTMLResponse(front)

    async def answer(request: Request) -> Response:
        form = Form(request.query_params)
        with tempfile.TemporaryDirectory(prefix="fourfold-") as folder:
            upload = Path(folder, "upload")
            try:
                if not await _receive(request, upload, most):
                    return JSONResponse(mistake(InputError(_too_large(megabytes))), 413)
                found = await run_in_threadpool(_ANSWERS[request.scope["path"][1:]], form, upload)
            except InputError as error:
                return JSONResponse(
                    mistake(answers.with_name(error, upload, form.text("name") or "the file")), 422
                )
            except ClientDisconnect:  # the user typed on, and the page dropped this request
                return Response(status_code=400)
        return (
            HTMLResponse(found.encode(errors="backslashreplace"))
            if isinstance(found, str)
            else JSONResponse(found)
        )

    routes = [Route("/", show), *(Route(f"/{name}", answer, methods=["POST"]) for name in _ANSWERS)]
    return Guard(Starlette(routes=routes), port)


def server(listener: socket.socket, megabytes: int) -> uvicorn.Server:
    """Without an access log, since an address holds what was typed."""
    app = application(listener.getsockname()[1], megabytes)
    quiet: dict[str, Any] = dict(access_log=False, log_level="warning", server_header=False)
    return uvicorn.Server(uvicorn.Config(app, lifespan="off", ws="none", proxy_headers=False, **quiet))


async def _receive(request: Request, path: Path, most: int) -> bool:
    """False as soon as the body proves too large, whatever length it has declared."""
    if int(request.headers.get("content-length", 0)) > most:
        return False
    with path.open("wb") as copy:
        async for piece in request.stream():
            if copy.tell() + len(piece) > most:
                return False
            copy.write(piece)
    return True


def _too_large(megabytes: int) -> str:
    return f"This page takes up to {megabytes:,} MB. For more, use the command fourfold evaluate."


def _front_page(megabytes: int) -> str:
    own = {
        name: (files(__package__) / "static" / name).read_text("utf-8") for name in ("page.js", "page.css")
    }
    script, shared = f"{document.script()}\n{own['page.js']}", document.templates()
    assert shared.loader is not None
    templates = shared.overlay(loader=ChoiceLoader([PackageLoader("fourfold.web"), shared.loader]))
    return templates.get_template("page.html").render(
        title="Fourfold",
        script=Markup(script),
        style=Markup(document.style() + own["page.css"]),
        policy=document.policy(script, connect="'self'"),
        labels=LABELS,
        declared=DECLARED,
        choices=CHOICES,
        fields=FIELDS,
        reports=REPORTS,
        planned=PLANNED,
        most_classes=answers.MOST_TYPED_CLASSES,
        megabytes=megabytes,
        most_bytes=megabytes * MEGABYTE,
        too_large=_too_large(megabytes),
    )
