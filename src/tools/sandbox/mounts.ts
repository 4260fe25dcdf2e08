import fs from "node:fs";
import path from "node:path";
import { readTextFile } from "../../support/files.ts";
import { ancestors } from "../../support/paths.ts";
import { type Policy, resolved } from "./policy.ts";

const SYSTEM_MOUNTS = [
  ["--ro-bind", "/", "/"],
  ["--dev", "/dev"],
  ["--bind", "/proc", "/proc"],
  ["--ro-bind", "/proc/sys", "/proc/sys"],
];

/** Inside a container the kernel does not list these, as they were opened outside it. */
const SHARED_SOCKETS = ["/var/run/docker.sock", "/run/podman/podman.sock"];
const SOCKET_PATH = / (\/.*)$/gm;

/** bubblewrap's arguments for a view of the files that follows the policy. */
export function mountsFor(policy: Policy): string[] {
  const mounts = SYSTEM_MOUNTS.flat();
  const last: string[] = [];

  const existing = policy.rules.filter((rule) => fs.existsSync(rule.path));
  const bound = new Set<string>();
  function bindWritable(folder: string): void {
    if (!bound.has(folder)) mounts.push("--bind", folder, folder);
    bound.add(folder);
  }

  for (const { path: file, access } of existing) {
    if (access === "write") {
      bindWritable(file);
      continue;
    }

    const around = policy.accessTo(path.dirname(file));
    if (around === access) continue;
    // A mount point cannot be renamed, so no folder on the way can be swapped for a copy.
    if (around === "write") writableFoldersAbove(file, policy).forEach(bindWritable);

    if (access === "read") {
      mounts.push("--ro-bind", file, file);
    } else if (fs.statSync(file).isDirectory()) {
      const isPassed = existing.some((rule) => rule.path.startsWith(file + path.sep));
      mounts.push("--perms", isPassed ? "0111" : "0000", "--tmpfs", file);
      last.push("--remount-ro", file);
    } else {
      mounts.push("--ro-bind", "/dev/null", file);
    }
  }

  for (const socket of serviceSockets(policy)) mounts.push("--ro-bind", "/dev/null", socket);
  return [...mounts, ...last];
}

/** The outermost first. */
function writableFoldersAbove(file: string, policy: Policy): string[] {
  const above = ancestors(path.dirname(file));
  const limit = above.findIndex((folder) => policy.accessTo(folder) !== "write");
  return above.slice(0, limit < 0 ? undefined : limit).reverse();
}

/** A read-only socket still takes connections, and Docker, D-Bus or tmux would run anything. */
function serviceSockets(policy: Policy): string[] {
  const listed = [...(readTextFile("/proc/net/unix") ?? "").matchAll(SOCKET_PATH)];
  const names = new Set([...SHARED_SOCKETS, ...listed.map(([, name = ""]) => name)]);

  const sockets = new Set([...names].filter((name) => fs.existsSync(name)).map(resolved));
  return [...sockets].filter((file) => policy.accessTo(file) === "read" && isSocket(file));
}

function isSocket(file: string): boolean {
  return fs.statSync(file, { throwIfNoEntry: false })?.isSocket() ?? false;
}
