import type { ChildProcess } from "node:child_process";
import fs from "node:fs";
import type { Server, Socket } from "node:net";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { execCommand, spawnGroup } from "../../support/processes.ts";
import type { Scope } from "../../support/scope.ts";
import { type ExecOutcome, followToEnd } from "../shell.ts";
import { Guards } from "./guards.ts";
import type { Jail, JailOptions, JailRequest } from "./jail.ts";
import { mountsFor } from "./mounts.ts";

const INFO_FD = 3;
const ARGUMENTS_FD = 4;
const UNPRIVILEGED = ["--unshare-user", "--cap-drop", "ALL", "--info-fd", String(INFO_FD)];

/** Opens a port, hands it to the parent, and leaves. */
const HAND_OVER_PORT = `const server = require("node:net").createServer();
server.listen(0, "127.0.0.1", () => process.send("port", server));
process.on("disconnect", () => process.exit());`;

interface Programs {
  bwrap: string;
  nsenter: string;
  bash: string;
}

/**
 * One idle process holds the namespaces that commands share, so that each can reach the servers
 * and stop the processes of the others. Every command enters those, and gets its own view of the
 * files: a mount that lasted would be lost when a file is replaced from outside.
 */
export class Bubblewrap implements Jail {
  private readonly guards = new Guards();
  private commandsRunning = 0;

  private constructor(
    private readonly programs: Programs,
    private readonly holder: { process: ChildProcess; pid: number },
    private readonly options: JailOptions,
  ) {}

  static async open(options: JailOptions): Promise<Bubblewrap> {
    const programs = findPrograms(options);
    return new Bubblewrap(programs, await startHolder(programs, options), options);
  }

  get hasEnded(): boolean {
    const { exitCode, signalCode } = this.holder.process;
    return exitCode !== null || signalCode !== null;
  }

  async run(argv: string[], request: JailRequest): Promise<ExecOutcome> {
    this.commandsRunning++;
    try {
      this.guards.raise(request.policy);
      const outcome = await this.runGuarded(argv, request);

      for (const file of this.guards.restore()) {
        request.onData(Buffer.from(`\n[The sandbox protects ${file}, and has put it back.]\n`));
      }
      return outcome;
    } finally {
      this.commandsRunning--;
      if (this.commandsRunning === 0 && !this.hasStragglers()) this.guards.lower();
    }
  }

  listen(): Promise<Server> {
    const args = [...this.entering("--net"), process.execPath, "-e", HAND_OVER_PORT];
    const child = spawnGroup(this.programs.nsenter, args, {
      env: {},
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      owner: this.options.owner,
    });

    return new Promise((resolve, reject) => {
      child.on("error", reject);
      child.on("exit", () => reject(new Error("no port could be opened for sandbox.network")));
      child.on("message", (_, server) => {
        resolve(server as Server);
        child.disconnect();
      });
    });
  }

  close(): void {
    // The end of the first process is the end of all.
    if (!this.hasEnded) this.holder.process.kill("SIGKILL");
    this.guards.restore();
    this.guards.lower();
  }

  private async runGuarded(argv: string[], request: JailRequest): Promise<ExecOutcome> {
    const { nsenter, bwrap } = this.programs;
    const shared = ["--mount", "--pid", "--ipc", ...(this.options.isNetworkOpen ? [] : ["--net"])];
    const settings = [
      ...UNPRIVILEGED,
      "--new-session",
      ...mountsFor(request.policy),
      ...environmentArguments(request.env),
      "--chdir",
      request.cwd,
    ];

    const args = [
      ...this.entering(...shared),
      bwrap,
      "--args",
      String(ARGUMENTS_FD),
      "--",
      ...argv,
    ];
    const child = spawnGroup(nsenter, args, {
      env: {},
      stdio: ["ignore", "pipe", "pipe", "pipe", "pipe"],
      owner: this.options.owner,
    });
    const settingsPipe = child.stdio[ARGUMENTS_FD] as Socket;
    settingsPipe.on("error", () => {}).resume();
    settingsPipe.end(`${settings.join("\0")}\0`);

    const started = pidOf(child);
    void started.then((pid) => pid && request.onStart?.(pid));
    return followToEnd(child, request, () => void started.then((pid) => this.kill(pid)));
  }

  /** Its number means something only inside. It may not have made its own group yet. */
  private async kill(pid: number | undefined): Promise<void> {
    if (!pid || this.hasEnded) return;

    const { nsenter, bash } = this.programs;
    const args = [...this.entering("--pid"), bash, "-c", `kill -KILL -- -${pid} ${pid}`];
    await execCommand(nsenter, args, { env: {} });
  }

  private entering(...namespaces: string[]): string[] {
    return ["--target", String(this.holder.pid), "--user", "--preserve-credentials", ...namespaces];
  }

  /** Something that a command started is still running. */
  private hasStragglers(): boolean {
    try {
      const names = fs.readdirSync(`/proc/${this.holder.pid}/root/proc`);
      return names.some((name) => Number(name) > 1);
    } catch {
      return !this.hasEnded;
    }
  }
}

function findPrograms({ findProgram }: JailOptions): Programs {
  function require(name: string, packageName: string): string {
    const found = findProgram(name);
    if (found) return found;
    throw new Error(`${name} was not found. Install it, as in: apt install ${packageName}`);
  }

  return {
    bwrap: require("bwrap", "bubblewrap"),
    nsenter: require("nsenter", "util-linux"),
    bash: require("bash", "bash"),
  };
}

/** As process 1, the shell collects orphans, and no command can end it. It ends with its input. */
async function startHolder(
  { bwrap, bash }: Programs,
  { isNetworkOpen, owner }: { isNetworkOpen: boolean; owner: Scope },
): Promise<{ process: ChildProcess; pid: number }> {
  const shared = ["--unshare-pid", "--unshare-ipc", ...(isNetworkOpen ? [] : ["--unshare-net"])];
  const files = ["--dev-bind", "/", "/", "--proc", "/proc"];
  const idle = ["--as-pid-1", "--die-with-parent", bash, "--norc", "-c", "echo; read"];
  const holder = spawnGroup(bwrap, [...UNPRIVILEGED, ...shared, ...files, ...idle], {
    cwd: "/",
    env: {},
    stdio: ["pipe", "pipe", "pipe", "pipe"],
    owner,
  });

  const complaint = text(holder.stderr).catch(() => "");
  const started = pidOf(holder);
  const isReady = await new Promise((resolve, reject) => {
    holder.on("error", reject);
    holder.on("exit", () => resolve(false));
    holder.stdout.once("data", () => resolve(true));
  });

  const pid = await started;
  if (!isReady || !pid) throw new Error(failureToStart(await complaint));

  holder.unref();
  for (const stream of holder.stdio) (stream as Socket).unref();
  return { process: holder, pid };
}

function failureToStart(complaint: string): string {
  const reason = complaint.trim().replace(/\.$/, "") || "bwrap failed";
  return `${reason}. It needs bubblewrap 0.5 or later, and a system that allows user namespaces`;
}

/** The process that bubblewrap has started, if it got that far. nsenter keeps the pipe open. */
function pidOf(child: ChildProcess): Promise<number | undefined> {
  const pipe = child.stdio[INFO_FD] as Readable;
  let info = "";

  return new Promise((resolve) => {
    pipe.on("data", (chunk: Buffer) => {
      info += chunk.toString();
      const [, pid] = /"child-pid": *(\d+)\D/.exec(info) ?? [];
      if (pid) resolve(Number(pid));
    });
    pipe.on("error", () => {}).on("close", () => resolve(undefined));
  });
}

/** Set inside only, so that no variable can steer the programs that build the sandbox. */
function environmentArguments(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, value]) => {
    // A NUL would end the argument, and make another of the rest.
    return value === undefined ? [] : ["--setenv", name, value.replaceAll("\0", "")];
  });
}
