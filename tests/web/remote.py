"""Plays a game through the routes, over HTTP."""

import numpy as np
import pytest

import minesweeper_np as ms

pytest.importorskip("uvicorn")
Setup = pytest.importorskip("minesweeper_np.web.setups").Setup

EXPERT = ms.PRESETS["expert"]


class Remote:
    def __init__(self, client, **fields):
        self.client = client
        self.first = client.post("/api/games", json=fields).raise_for_status().json()
        self.id = self.first["id"]

    def post(self, route, **fields):
        return self.client.post(f"/api/games/{self.id}/{route}", json=fields)

    def ask(self, route, **fields):
        return self.post(route, **fields).raise_for_status().json()

    def move(self, action, cell, **fields):
        return self.ask("move", action=action, row=int(cell[0]), col=int(cell[1]), **fields)

    def lose(self):
        cells = np.ndindex(self.first["board"]["rows"], self.first["board"]["cols"])
        states = (self.move("reveal", cell) for cell in cells)
        return next(state for state in states if state["status"] == "lost")

    @property
    def exists(self):
        return self.post("view").status_code == 200


def board(rows, cols, mines, **more):
    return {"rows": rows, "cols": cols, "mines": mines, **more}


def mines_in(state):
    return np.array(state["view"]) >= ms.Cell.MINE
