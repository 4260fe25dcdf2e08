import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import type { ToolEffects } from "../../protocol/tool.ts";
import { ancestors, resolvePath } from "../../support/paths.ts";
import { atExit } from "../../support/processes.ts";
import type { Scope } from "../../support/scope.ts";
import {
  type BashOperations,
  type ExecOutcome,
  type ExecRequest,
  requireRunnable,
  shellEnvironment,
  shellProgram,
} from "../shell.ts";
import { withGitSettings } from "../unattended.ts";
import { Bubblewrap } from "./bubblewrap.ts";
import { findRepository } from "./git.ts";
import type { Jail, JailOptions } from "./jail.ts";
import { type Places, Policy, resolved } from "./policy.ts";
import type { HostProxy } from "./proxy.ts";
import { Seatbelt } from "./seatbelt.ts";
import { withoutSecrets } from "./secrets.ts";
import { Symptoms } from "./symptoms.ts";

/** These tools fail when they cannot write their caches, so each gets one in TMPDIR. */
const CACHE_VARIABLES = [
  "npm_config_cache",
  "YARN_CACHE_FOLDER",
  "PIP_CACHE_DIR",
  "UV_CACHE_DIR",
  "GOCACHE",
  "CCACHE_DIR",
  "ZIG_GLOBAL_CACHE_DIR",
];

export interface SandboxOptions {
  cwd: string;
  agentDir: string;
  shellPath: string | undefined;
  writable: string[];
  network: boolean | string[];
}

interface Workings {
  places: Places;
  temporary: string;
  jail: Jail;
  proxy: HostProxy | undefined;
}

/** Runs commands under the policy, and judges file tools by the same one. */
export class Sandbox implements BashOperations {
  private constructor(
    private readonly options: SandboxOptions,
    private readonly workings: Workings,
  ) {}

  /** Rejects, with the reason, unless a command has been seen to run. It ends with its `owner`. */
  static async open(options: SandboxOptions, owner: Scope): Promise<Sandbox> {
    const { agentDir, network } = options;
    owner.add(atExit(() => owner.close()));

    const project = resolved(options.cwd);
    const temporary = makeTemporaryFolder(owner);
    const added = options.writable.map((typed) => resolved(resolvePath(project, typed)));
    const writable = [project, temporary, ...added];

    const findProgram = (name: string): string | undefined => findOutside(writable, name);
    const repository = await findRepository(findProgram("git"), project);
    const jail = await openJail({ isNetworkOpen: network === true, findProgram, owner });
    owner.add(() => jail.close());

    let proxy: HostProxy | undefined;
    if (Array.isArray(network) && network.length > 0) {
      const { HostProxy } = await import("./proxy.ts");
      proxy = new HostProxy(await jail.listen(), network, owner);
    }

    const places = { project, agentDir, writable, repository };
    const sandbox = new Sandbox(options, { places, temporary, jail, proxy });
    await sandbox.tryOut();
    return sandbox;
  }

  get hasEnded(): boolean {
    return this.workings.jail.hasEnded;
  }

  /** When the sandbox seems to have stopped something, a line at the end of the output says so. */
  async exec(command: string, cwd: string, request: ExecRequest): Promise<ExecOutcome> {
    request.signal?.throwIfAborted();
    requireRunnable(command, cwd);

    const { places, jail, proxy } = this.workings;
    const symptoms = new Symptoms(this.options.network === true, [places.agentDir]);
    const noteHost = (): void => symptoms.noteRefusedHost();
    proxy?.refusalListeners.add(noteHost);

    const { exitCode } = await jail
      .run([shellProgram(this.options.shellPath), "-c", command], {
        ...request,
        cwd,
        env: this.environment(request.env ?? shellEnvironment()),
        policy: new Policy(places),
        onData(data) {
          symptoms.add(data);
          return request.onData(data);
        },
      })
      .finally(() => proxy?.refusalListeners.delete(noteHost));

    const refusal = symptoms.refusal(exitCode !== 0);
    if (refusal) request.onData(Buffer.from(`\n[This may be the sandbox. ${this.limits()}]\n`));
    return { exitCode, wasRefused: refusal === "likely" };
  }

  /** For a tool in our own process: throws if it may not have these effects. Returns `isSecret`. */
  check({ reads = [], writes = [] }: ToolEffects): (file: string) => boolean {
    if (reads.length === 0 && writes.length === 0) return () => false;
    const policy = new Policy(this.workings.places);

    const unwritable = writes.find((file) => policy.accessTo(resolved(file)) !== "write");
    if (unwritable) {
      throw new Error(`The sandbox does not allow writing ${unwritable}. ${this.limits()}`);
    }

    function isSecret(file: string): boolean {
      const real = resolved(file);
      // The files of processes hold their variables, ours among them.
      return policy.accessTo(real) === "none" || real.startsWith("/proc/");
    }

    const secret = reads.find(isSecret);
    if (secret) throw new Error(`The sandbox does not allow reading ${secret}. It may hold keys.`);
    return isSecret;
  }

  private limits(): string {
    const { places, temporary } = this.workings;
    const folders = places.writable.map((one) => (one === temporary ? `$TMPDIR (${one})` : one));
    return [
      `You can write only in ${folders.join(", ")}, and not in .pi, git's hooks or its config.`,
      "Keys and secret folders cannot be read.",
      describeNetwork(this.options.network),
      "Work within that, or tell the user what you need.",
    ].join(" ");
  }

  private environment(wanted: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    const { temporary, proxy } = this.workings;
    const caches = CACHE_VARIABLES.map((name) => [name, path.join(temporary, "caches", name)]);
    const env = {
      ...withoutSecrets(wanted, this.options.agentDir),
      ...Object.fromEntries(caches),
      ...proxy?.environment(),
      TMPDIR: temporary,
      TMP: temporary,
      TEMP: temporary,
    };
    // The keys are out of reach, so a commit that had to be signed would fail.
    return withGitSettings(env, { "commit.gpgSign": "false", "tag.gpgSign": "false" });
  }

  private async tryOut(): Promise<void> {
    const { jail, places } = this.workings;
    const output: Buffer[] = [];
    const { exitCode } = await jail.run(["/bin/sh", "-c", ":"], {
      cwd: places.project,
      env: {},
      policy: new Policy(places),
      onData: (data) => output.push(data),
    });
    if (exitCode === 0) return;

    const complaint = Buffer.concat(output).toString().trim();
    throw new Error(`${complaint}. On Linux it needs bubblewrap 0.5 or later`);
  }
}

async function openJail(options: JailOptions): Promise<Jail> {
  if (process.platform === "linux") return Bubblewrap.open(options);
  if (process.platform === "darwin") return new Seatbelt(options);
  throw new Error("it needs Linux with bubblewrap, or macOS. On Windows, install WSL 2");
}

function makeTemporaryFolder(owner: Scope): string {
  const folder = resolved(fs.mkdtempSync(path.join(tmpdir(), "pink-sandbox-")));
  owner.add(() => {
    try {
      fs.rmSync(folder, { recursive: true, force: true, maxRetries: 2, retryDelay: 20 });
    } catch {
      // A command made part of it read-only. The system clears its temporary files in time.
    }
  });
  return folder;
}

/** The PATH may lead into the project, as it does under `npm run`. */
function findOutside(writable: string[], name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter(path.isAbsolute);
  const found = folders.map((folder) => path.join(folder, name)).filter(fs.existsSync);
  const isWritable = (file: string): boolean =>
    ancestors(resolved(file)).some((folder) => writable.includes(folder));

  const safe = found.find((file) => !isWritable(path.dirname(file)) && !isWritable(file));
  return safe && path.join(resolved(path.dirname(safe)), name);
}

function describeNetwork(network: SandboxOptions["network"]): string {
  if (network === true) return "The network is open.";
  if (network === false || network.length === 0) {
    return "There is no network, but for the servers that you start.";
  }
  return `The only hosts that you can reach, through $HTTPS_PROXY, are ${network.join(", ")}.`;
}
