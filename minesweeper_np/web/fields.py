"""Reading requests: a JSON object of bounded size, with known fields."""

import json
from collections.abc import Collection
from http import HTTPStatus
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from minesweeper_np.core.checks import quote
from minesweeper_np.core.errors import MinesweeperError

MAX_REQUEST_BYTES = 4096

Fields = dict[str, Any]


def as_fields(
    value: object, name: str, required: Collection[str], optional: Collection[str] = ()
) -> Fields:
    """A JSON object with all of `required`, and nothing that is not also `optional`."""
    if not isinstance(value, dict):
        raise MinesweeperError(f"{name} must be a JSON object, got {quote(value)}")
    for key in value:
        if key not in required and key not in optional:
            known = ", ".join([*required, *optional])
            raise MinesweeperError(f"{name} has no field {quote(key)}; its fields are {known}")
    for key in required:
        if key not in value:
            raise MinesweeperError(f"{name} lacks the field {key!r}")
    return value


def as_switch(value: object, name: str) -> bool:
    """JSON's `true` or `false`."""
    if not isinstance(value, bool):
        raise MinesweeperError(f"{name} must be true or false, got {quote(value)}")
    return value


async def _read_body(request: Request) -> bytes:
    body = b""
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_REQUEST_BYTES:
                reason = f"a request may have up to {MAX_REQUEST_BYTES:,} bytes"
                raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)
    except ClientDisconnect:
        raise MinesweeperError("the request was cut short") from None
    return body


async def read_fields(
    request: Request, required: Collection[str] = (), optional: Collection[str] = ()
) -> Fields:
    """The request's fields. An empty body has none."""
    body = await _read_body(request)
    try:
        value = json.loads(body or b"{}")
    except (ValueError, RecursionError) as error:
        raise MinesweeperError(f"the request is not JSON: {error}") from None
    return as_fields(value, "the request", required, optional)
