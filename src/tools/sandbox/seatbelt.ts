import { once } from "node:events";
import fs from "node:fs";
import { createServer, type Server } from "node:net";
import { ancestors } from "../../support/paths.ts";
import { spawnGroup } from "../../support/processes.ts";
import { type ExecOutcome, followToEnd } from "../shell.ts";
import type { Jail, JailOptions, JailRequest } from "./jail.ts";
import type { Policy } from "./policy.ts";
import type { Rule } from "./rule.ts";

const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

/** Whatever is not named is denied, services that open programs or the keychain among it. */
const BASE = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read pseudo-tty ipc-posix-sem ipc-posix-shm)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.logd")
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.FSEvents")
  (global-name "com.apple.trustd.agent"))
(allow file-read*)
(allow file-write* file-ioctl (regex #"^/dev/(null|zero|tty.*|ptmx|dtracehelper|fd/.*)$"))`;

const LOOPBACK_ONLY = `(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))`;

const OPEN_NETWORK = `(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow system-socket)
(allow mach-lookup (global-name "com.apple.SystemConfiguration.configd"))`;

/** macOS. It has never been run there: only the text of its profile is tested. */
export class Seatbelt implements Jail {
  readonly hasEnded = false;

  constructor(private readonly options: JailOptions) {
    if (!fs.existsSync(SANDBOX_EXEC)) throw new Error(`this macOS has no ${SANDBOX_EXEC}`);
  }

  run(argv: string[], request: JailRequest): Promise<ExecOutcome> {
    const { isNetworkOpen, owner } = this.options;
    const { cwd, env, policy } = request;
    const args = ["-p", profileFor(policy, isNetworkOpen), ...argv];

    const child = spawnGroup(SANDBOX_EXEC, args, {
      cwd,
      env,
      stdio: ["ignore", "pipe", "pipe"],
      owner,
    });
    if (child.pid) request.onStart?.(child.pid);
    return followToEnd(child, request);
  }

  async listen(): Promise<Server> {
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    return server;
  }

  /** Its processes end with their owner, and it leaves nothing else. */
  close(): void {}
}

/** The last line that matches decides, so the policy's order holds as it is. */
export function profileFor(policy: Policy, isNetworkOpen: boolean): string {
  const network = isNetworkOpen ? OPEN_NETWORK : LOOPBACK_ONLY;
  const isCreatable = (rule: Rule): boolean => !rule.ifMissing && !fs.existsSync(rule.path);
  const guarded = policy.named.filter((rule) => rule.access !== "write" && !isCreatable(rule));

  // Neither a protected link, nor a folder on the way to a protected path, can be swapped.
  const fixed = new Set(guarded.flatMap((rule) => ancestors(rule.path)));
  const pins = [...fixed].map((file) => `(deny file-write-unlink (literal ${quoted(file)}))`);
  return [BASE, network, ...policy.rules.map(linesFor), ...pins].join("\n");
}

function linesFor({ path, access }: Rule): string {
  const below = `(subpath ${quoted(path)})`;
  if (access === "none") return `(deny file-read-data file-write* ${below})`;
  if (access === "read") return `(allow file-read-data ${below})\n(deny file-write* ${below})`;
  return `(allow file-read-data file-write* network-bind network-outbound ${below})`;
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&")}"`;
}
