"""The HTTP application: the API's routes, its OpenAPI description, and the dashboard's files."""

from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from crawler import __version__
from crawler.model.errors import CrawlerError
from crawler.operations.board import Board
from crawler.service import events, exports, jobs, metrics, results, waits
from crawler.service.answers import refuse

_DASHBOARD = Path(__file__).with_name("dashboard")
_REFUSAL = {
    "description": "Refused. `detail` names the cause.",
    "content": {"application/json": {"schema": {"type": "object", "properties": {"detail": {"type": "string"}}}}},
}


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """The token is checked by the gate, of which FastAPI knows nothing."""
        schemes = {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
        schema = super().openapi()
        return schema | {"security": [{"token": []}], "components": schema.get("components", {}) | schemes}


def make_app(board: Board) -> FastAPI:
    app = _App(
        title="crawler", version=__version__, docs_url=None, redoc_url=None, redirect_slashes=False,
        responses={"4XX": _REFUSAL}, generate_unique_id_function=lambda route: route.name,
    )  # fmt: skip
    app.state.board, app.state.tickets = board, {}
    for kind in (CrawlerError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, refuse)
    for module in (jobs, results, exports, waits, events, metrics):
        app.include_router(module.router)
    files = StaticFiles(directory=_DASHBOARD, check_dir=False)

    async def page(request: Request) -> Response:
        return await files.get_response(
            "docs.html" if request.scope["path"] == "/docs" else "index.html", request.scope
        )

    app.add_route("/", page, include_in_schema=False)
    app.add_route("/docs", page, include_in_schema=False)
    app.mount("/static", files)
    return app
