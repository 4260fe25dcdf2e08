import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { errorCode } from "../../support/errors.ts";
import { type Policy, resolved } from "./policy.ts";

/** An empty folder, which git does not see, named for the process that made it. */
const CLAIM = /^\.pink-sandbox-(\d+)-\w+$/;

/**
 * A mount can protect only what exists and is no symlink. These guards cover the rest, for as long
 * as anything runs in the sandbox.
 */
export class Guards {
  private readonly claim = `.pink-sandbox-${process.pid}-${randomBytes(4).toString("hex")}`;
  private readonly reserved = new Set<string>();
  /** Each path with the link that it must stay, or `undefined` if it must stay missing. */
  private readonly watched = new Map<string, string | undefined>();

  raise(policy: Policy): void {
    for (const { path: named, access, ifMissing } of policy.named) {
      const parent = resolved(path.dirname(named));
      const isExposed = access !== "write" && policy.accessTo(parent) === "write";
      const file = path.join(parent, path.basename(named));
      if (!isExposed || !isFolder(parent) || this.watched.has(file)) continue;

      const link = linkAt(file);
      if (link !== undefined) this.watched.set(file, link);
      else if (ifMissing === "reserve") this.reserve(file);
      else if (ifMissing === "set-aside" && !fs.existsSync(file)) this.watched.set(file, undefined);
    }
  }

  /** Puts back what was changed, and returns its paths. What stood there is kept beside it. */
  restore(): string[] {
    const restored: string[] = [];
    for (const [file, link] of this.watched) {
      const exists = fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;
      const isIntact = link === undefined ? !exists : linkAt(file) === link;
      if (isIntact) continue;

      if (exists) fs.renameSync(file, `${file}.refused-${Date.now()}`);
      if (link !== undefined) fs.symlinkSync(link, file);
      restored.push(file);
    }
    return restored;
  }

  lower(): void {
    for (const folder of this.reserved) this.release(folder);
    this.reserved.clear();
    this.watched.clear();
  }

  /** Every sandbox that relies on the folder has a claim in it, so none removes another's. */
  private reserve(folder: string): void {
    const isReal = fs.existsSync(folder) && claimsIn(folder).length === 0;
    if (isReal) return;

    try {
      fs.mkdirSync(path.join(folder, this.claim), { recursive: true });
      this.reserved.add(folder);
    } catch (error) {
      // What we cannot create, a command cannot either.
      if (errorCode(error) !== "EACCES" && errorCode(error) !== "EROFS") throw error;
    }
  }

  private release(folder: string): void {
    const spent = claimsIn(folder).filter((claim) => claim === this.claim || isAbandoned(claim));
    try {
      for (const claim of spent) fs.rmdirSync(path.join(folder, claim));
      fs.rmdirSync(folder);
    } catch {
      // It stays, for another sandbox or for what the user has put there.
    }
  }
}

function isFolder(file: string): boolean {
  return fs.existsSync(`${file}${path.sep}`);
}

function linkAt(file: string): string | undefined {
  const isLink = fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? fs.readlinkSync(file) : undefined;
}

export function isClaim(name: string): boolean {
  return CLAIM.test(name);
}

function claimsIn(folder: string): string[] {
  return isFolder(folder) ? fs.readdirSync(folder).filter(isClaim) : [];
}

function isAbandoned(claim: string): boolean {
  return !fs.existsSync(`/proc/${CLAIM.exec(claim)?.[1]}`);
}
