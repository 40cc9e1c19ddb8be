"""Plays the page. Each action waits until the server's answer is drawn."""

MARKS = {"covered": "#", "flag": "F", "mine": "*", "exploded": "X"}

# An observer answers at once, where Playwright's own waits poll at growing intervals.
UNTIL_DRAWN = """() => new Promise((resolve, reject) => {
    const board = document.getElementById("board");
    const check = () => board.getAttribute("aria-busy") === "false" && resolve();
    new MutationObserver(check).observe(board, { attributes: true });
    AbortSignal.timeout(60_000).onabort = () => reject(new Error("the page stays busy"));
    check();
})"""
CENTRE = """([row, col]) => {
    const cell = document.querySelector(`[data-row="${row}"][data-col="${col}"]`);
    const { x, y, width, height } = cell.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
}"""
IS_IN_SIGHT = """element => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const isAt = (y) => element.contains(document.elementFromPoint((left + right) / 2, y));
    return left >= 0 && right <= innerWidth && isAt(top + 3) && isAt(bottom - 3);
}"""
HOLD_REQUESTS = """() => {
    const [realFetch, gate] = [fetch, new Promise((open) => (window.letThrough = open))];
    window.sent = [];
    window.fetch = (address, options) => {
        const { action, row, col } = JSON.parse(options.body);
        sent.push({ action, row, col });
        return gate.then(() => realFetch(address, options));
    };
}"""
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


class Player:
    def __init__(self, page, server):
        self.page, self.server = page, server

    def visit(self):
        self.page.goto(self.server.address)
        return self.settle()

    def reload(self):
        self.page.reload()
        return self.settle()

    def settle(self):
        self.page.evaluate(UNTIL_DRAWN)
        return self

    def cell(self, row, col):
        return self.page.locator(f'[role="gridcell"][data-row="{row}"][data-col="{col}"]')

    def centre(self, cell):
        return self.page.evaluate(CENTRE, [int(place) for place in cell])

    def click(self, *cells, button="left"):
        for cell in cells:
            self.page.mouse.click(*self.centre(cell), button=button)
            self.settle()

    def right_click(self, *cells):
        self.click(*cells, button="right")

    def push(self, element_id):
        self.page.click(f"#{element_id}")
        self.settle()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def text(self, element_id):
        return self.page.text_content(f"#{element_id}")

    def state(self, cell):
        return self.cell(*cell).get_attribute("data-state")

    def data(self, name):
        """A data attribute of every cell, as a list of rows."""
        return self.page.eval_on_selector_all(
            '[role="row"]',
            "(rows, name) => rows.map(row => [...row.children].map(cell => cell.dataset[name]))",
            name,
        )

    def picture(self):
        """The cells, a string a row."""
        return ["".join(MARKS.get(state, state) for state in row) for row in self.data("state")]

    def corner(self):
        """The top left cell of the window."""
        return int(self.data("row")[0][0]), int(self.data("col")[0][0])

    def focused(self):
        return tuple(
            int(self.page.get_attribute(":focus", f"data-{name}")) for name in ("row", "col")
        )

    def marked(self, name):
        """The cells that have a class."""
        places = "cells => cells.map(({ dataset }) => [+dataset.row, +dataset.col])"
        return set(map(tuple, self.page.eval_on_selector_all(f"#board .{name}", places)))

    def sees(self, selector):
        return self.page.eval_on_selector(selector, IS_IN_SIGHT)

    def hold_requests(self):
        self.page.evaluate(HOLD_REQUESTS)

    def let_through(self):
        self.page.evaluate("letThrough()")
        self.settle()

    def point_at(self, cell):
        self.page.mouse.move(*self.centre(cell))

    def fill_custom(self, rows, cols, mines, first_click="safe", no_guess=False):
        if self.page.is_hidden("#custom-dialog"):
            self.push("custom")
        self.page.select_option('#custom-form [name="first_click"]', first_click)
        self.page.set_checked('#custom-form [name="no_guess"]', no_guess)
        for name, value in {"rows": rows, "cols": cols, "mines": mines}.items():
            self.page.fill(f'#custom-form [name="{name}"]', str(value))

    def start_custom(self, *sizes, **settings):
        self.fill_custom(*sizes, **settings)
        self.keys("Enter")

    def jump(self, row, col):
        self.page.fill('#jump [name="row"]', str(row))
        self.page.fill('#jump [name="col"]', str(col))
        self.keys("Enter")
