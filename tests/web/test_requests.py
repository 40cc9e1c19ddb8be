"""Bad requests, and those that the guard keeps away."""

import json

from tests.web.remote import Remote, board

BAD_MOVES = [
    ({"action": "reset"}, "action must be one of"),
    ({"action": ["flag"]}, "action must be one of"),
    ({"row": -1}, "row must be from 0 to 4, got -1"),
    ({"col": 7}, "col must be from 0 to 6, got 7"),
    ({"row": 10**400}, "row must be from 0 to 4"),
    *[({"row": row}, "row must be an integer") for row in (1.5, "1", True, None, float("nan"))],
    ({"\ud800": 1}, "has no field"),
    ({"window": 3}, "window must be a JSON object"),
    ({"window": {"rows": 129}}, "rows must be from 1 to 128"),
    ({"window": {"top": -1}}, "top must be from 0"),
    ({"before_loss": 1}, "before_loss must be true or false"),
    ({"overlay": "yes"}, "overlay must be true or false"),
]
BAD_GAMES = [
    (b"{", "not JSON"),
    (b"\xff\xfe\xfd", "not JSON"),
    (b"[" * 4000, "not JSON"),
    (b"[]", "must be a JSON object"),
    ({"replaces": []}, "replaces must be"),
    ({"after": 3}, "after must be"),
    ({"board": {"rows": 3}}, "lacks the field 'cols'"),
    ({"board": board(0, 3, 0)}, "rows must be at least 1"),
    ({"board": board(3, 3, 9)}, "from 0 to 8, got 9"),
    ({"board": board(3, 3, 1, first_click={})}, "first_click must be one of"),
    ({"board": board(3, 3, 1, no_guess=1)}, "no_guess must be true or false"),
    ({"board": board(5000, 5000, 1, no_guess=True)}, "a no-guess board may have up to"),
    ({"board": board(10**30, 3, 1)}, "past the sparse limit"),
    ({"board": board(30_000, 30_000, 10**8)}, "too large for the server"),
    ({"board": board(50_000, 50_000, 2 * 10**7)}, "too large for the server"),
]


def test_bad_requests_get_a_reason_and_change_nothing(connect):
    client = connect()
    game, move = Remote(client), {"action": "reveal", "row": 0, "col": 0}
    cases = [(f"/api/games/{game.id}/move", move | bad, why) for bad, why in BAD_MOVES]
    for path, body, why in cases + [("/api/games", *case) for case in BAD_GAMES]:
        answer = client.post(path, content=body if isinstance(body, bytes) else json.dumps(body))
        assert answer.status_code == 400, why
        assert why in answer.json()["error"]
    assert game.ask("view") == game.first


def test_wrong_routes_and_long_requests_get_a_reason(connect):
    client = connect()
    for status, answer in [
        (404, client.post("/api/games/unknown/view")),
        (404, client.get("/nothing")),
        (404, client.get("/static/%2e%2e/app.py")),
        (405, client.get("/api/games")),
        (413, client.post("/api/games", content=b" " * 4097)),
        (413, client.post("/api/games", content=iter([b" " * 1000] * 5))),
    ]:
        assert (answer.status_code, bool(answer.json()["error"])) == (status, True)


def test_foreign_hosts_and_origins_are_refused(connect):
    client = connect(names=["Desk.test"])
    port = client.base_url.port
    for status, headers in [
        (201, {"Origin": f"http://127.0.0.1:{port}"}),
        (201, {"Host": "localhost:9000", "Origin": "http://localhost:9000"}),
        (201, {"Host": f"[::1]:{port}"}),
        (201, {"Host": "desk.test"}),
        (403, {"Host": f"other.test:{port}", "Origin": f"http://other.test:{port}"}),
        (403, {"Host": "127.0.0.1.other.test"}),
        (403, {"Host": "localhost:80@other.test"}),
        (403, {"Host": "192.0.2.1"}),
        (403, {"Origin": "http://other.test"}),
        (403, {"Origin": "http://127.0.0.1:1"}),
        (403, {"Origin": "null"}),
    ]:
        assert client.post("/api/games", headers=headers).status_code == status, headers
    assert "Host 'other.test'" in client.get("/", headers={"Host": "other.test"}).json()["error"]
