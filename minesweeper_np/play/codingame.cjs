// Node loads this before a CodinGame bot, to give it the globals that the site provides.

const { readSync } = require("node:fs");

let unread = "";

globalThis.readline = () => {
  const buffer = Buffer.alloc(4096);
  while (!unread.includes("\n")) {
    const count = readSync(0, buffer);
    if (count === 0) process.exit();
    unread += buffer.toString("latin1", 0, count);
  }
  const [line] = unread.split("\n", 1);
  unread = unread.slice(line.length + 1);
  return line;
};
globalThis.print = console.log;
globalThis.printErr = console.error;
