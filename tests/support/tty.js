// Runs a sandbox's program in a pseudo-terminal, and reads the screen through a terminal emulator.
import pty from "@lydell/node-pty";
import xterm from "@xterm/headless";

export const KEYS = {
  ...{
    enter: "\r",
    esc: "\x1b[27u",
    tab: "\t",
    shiftTab: "\x1b[Z",
    backspace: "\x7f",
    altEnter: "\x1b\r",
  },
  ...{ up: "\x1b[A", down: "\x1b[B", altUp: "\x1b[1;3A", pageUp: "\x1b[5~" },
  ctrl: (letter) => String.fromCharCode(letter.charCodeAt(0) & 31),
  paste: (text) => `\x1b[200~${text}\x1b[201~`,
};

/** `identity` is what the terminal answers when it is asked which one it is. */
export function openTerminal(box, args = [], options = {}) {
  const { cols = 80, rows = 24, env, wrapper = [], identity } = options;
  const emulator = new xterm.Terminal({ cols, rows, scrollback: 20_000, allowProposedApi: true });
  const [command, ...rest] = [...wrapper, process.execPath, ...box.nodeFlags, box.cli, ...args];
  const child = pty.spawn(command, rest, {
    cols,
    rows,
    cwd: box.cwd,
    env: { ...box.env, TERM: "xterm-256color", COLORTERM: "truecolor", ...env },
  });
  const watchers = new Set();
  const lines = (from) => {
    const buffer = emulator.buffer.active;
    return Array.from({ length: buffer.length - from }, (_, at) =>
      buffer
        .getLine(from + at)
        .translateToString(true)
        .trimEnd(),
    ).join("\n");
  };
  const terminal = {
    ...{ emulator, pid: child.pid, output: "" },
    /** Resolves to the exit code, once all output is on the screen. */
    exited: new Promise((resolve) =>
      child.onExit(({ exitCode }) => emulator.write("", () => resolve(exitCode))),
    ),
    screen: () => lines(emulator.buffer.active.baseY),
    /** The scrollback too. */
    everything: () => lines(0),
    type: (...keys) => child.write(keys.join("")),
    submit: (text, key = KEYS.enter) => child.write(text + key),
    kill: (signal = "SIGKILL") => child.kill(signal),
    /** Tells the program of a new size. The emulator has its own `resize`. */
    announceSize: (columns, height) => child.resize(columns, height),
    /** Resolves as soon as the screen has some text, fits a pattern, or satisfies a function. */
    see: (wanted, limitMs = 30_000) =>
      new Promise((resolve, reject) => {
        const timer = setTimeout(
          () => reject(new Error(`Never saw ${wanted} on:\n${terminal.screen()}`)),
          limitMs,
        );
        const look = () => {
          const screen = terminal.screen();
          if (
            !(typeof wanted === "string"
              ? screen.includes(wanted)
              : (wanted.test?.(screen) ?? wanted(screen)))
          )
            return;
          clearTimeout(timer);
          watchers.delete(look);
          resolve(screen);
        };
        watchers.add(look);
        look();
      }),
    gone: (text) => terminal.see((screen) => !screen.includes(text)),
    /** Waits for some text, with the agent idle. */
    settled: (text) =>
      terminal.see((screen) => screen.includes(text) && !screen.includes("esc to stop")),
  };
  emulator.onData((reply) =>
    child.write(identity && reply.startsWith("\x1b[>") ? identity : reply),
  );
  child.onData((data) => {
    terminal.output += data;
    emulator.write(data, () => {
      for (const look of watchers) look();
    });
  });
  return terminal;
}
