// A small solver for the line protocol: it opens what single numbers prove, or else guesses.
// minesweeper-np compare greedy "node solver.js" --preset expert

function move(grid, draw) {
  const cells = grid.flatMap((line, row) => line.map((_, col) => [row, col]));
  const showing = (mark, list) => list.filter(([row, col]) => grid[row]?.[col] === mark);
  const numbers = cells.filter(([row, col]) => grid[row][col] !== "?");
  for (const mark of ["mine", "safe"]) {
    for (const [row, col] of numbers) {
      const around = [];
      for (const down of [-1, 0, 1]) for (const right of [-1, 0, 1]) around.push([row + down, col + right]);
      const covered = showing("?", around);
      const missing = Number(grid[row][col]) - showing("mine", around).length;
      if (missing === (mark === "mine" ? covered.length : 0)) for (const [y, x] of covered) grid[y][x] = mark;
    }
  }
  const safe = showing("safe", cells);
  const unknown = showing("?", cells);
  return safe.length ? safe : [unknown[draw % unknown.length]];
}

let lines = [];
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  lines.push(line);
  const [rows, , , draw] = lines[0].split(" ").map(Number);
  if (lines.length <= rows) return;
  console.log(move(lines.slice(1).map((row) => [...row]), draw).flat().join(" "));
  lines = [];
});
