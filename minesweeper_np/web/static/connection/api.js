// Requests to the server.

export class Refusal extends Error {
  constructor(reason, status) {
    super(`${reason[0].toUpperCase()}${reason.slice(1)}.`);
    this.status = status;
  }
}

export class NoAnswer extends Error {
  constructor() {
    super("The server is not answering. Start it again with “minesweeper-np play”, then reload this page.");
  }
}

/** The answer to a POST of `fields`, or to a GET if there are none. `signal` may call it off. */
export async function ask(path, fields, signal) {
  const options = fields && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(fields),
    signal,
  };
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new NoAnswer();
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw new Refusal(answer?.error ?? `the server failed with status ${response.status}`, response.status);
}
