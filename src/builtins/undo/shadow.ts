import fs from "node:fs";
import { devNull, homedir } from "node:os";
import path from "node:path";
import type { ResolvedSettings } from "../../config/settings.ts";
import { digest } from "../../support/digest.ts";
import { realTarget, withFileLock } from "../../support/files.ts";
import { ancestors } from "../../support/paths.ts";
import { execCommand } from "../../support/processes.ts";

/** A file's mode and content, as `"100644 <hash>"`; `undefined` when there is no file. */
export type Version = string | undefined;

export interface Snapshot {
  tree: string;
  /** Paths that exist but are not in it: ignored or too large. A folder ends in a slash. */
  skipped: string[];
}

const TIME_LIMIT_MS = 120_000;
const NESTED_REPOSITORIES = 4;
const EMPTY_FILE = "100644 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
const ALWAYS_IGNORED = ["node_modules/", ".venv/", "__pycache__/", ".pink-*.tmp"];
/** With a split index, a snapshot writes only the entries that changed. */
const CONFIG = `[core]
repositoryformatversion = 0
filemode = true
looseCompression = 1
splitIndex = true
[gc]
auto = 0
`;

const names = (output: string): string[] => output.split("\0").filter(Boolean);
const list = (paths: readonly string[]): string => paths.map((one) => `${one}\0`).join("");

/** A git directory of our own over the user's files. Their repository, index, settings and hooks play no part. */
export class ShadowRepository {
  readonly root: string;
  readonly directory: string;

  /** `ours` are paths that must never be rolled back, such as the session's own file. */
  constructor(
    cwd: string,
    agentDir: string,
    private readonly limits: ResolvedSettings["undo"],
    private readonly ours: () => string[],
  ) {
    const here = realTarget(cwd);
    this.root =
      ancestors(here).find(
        (folder) => folder !== homedir() && fs.existsSync(path.join(folder, ".git")),
      ) ?? here;
    this.directory = path.join(agentDir, "pink", "undo", digest(this.root, 16));
  }

  async git(args: string[], input?: string, encoding?: BufferEncoding): Promise<string> {
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"));
    const own = {
      GIT_DIR: this.directory,
      GIT_WORK_TREE: this.root,
      GIT_CONFIG_GLOBAL: devNull,
      GIT_CONFIG_NOSYSTEM: "1",
    };
    const env = { ...Object.fromEntries(inherited), ...own };
    const result = await execCommand("git", args, {
      cwd: this.root,
      env,
      input,
      encoding,
      timeout: TIME_LIMIT_MS,
    });
    if (result.code === 127) throw new Error("git is not installed");
    if (result.killed || result.truncated)
      throw new Error("the folder is too large for a snapshot");
    if (result.code !== 0)
      throw new Error(`git ${args[0]} failed (${result.stderr.trim().split("\n").at(-1)})`);
    return result.stdout;
  }

  /** Processes in one project share the index. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    if (this.root === homedir() || this.root === path.dirname(this.root))
      return Promise.reject(new Error("pink is not in a project's folder"));
    return withFileLock(this.directory, () => {
      this.prepare();
      return work();
    });
  }

  /** Call it `exclusively`. Naming the ignored paths in `skipped` costs one more walk of the folder. */
  async snapshot({ namesIgnored = false } = {}): Promise<Snapshot> {
    const exclude = path.join(this.root, ".git", "info", "exclude");
    const others = [
      "ls-files",
      "-z",
      "--others",
      "--exclude-standard",
      ...(fs.existsSync(exclude) ? ["-X", exclude] : []),
    ];
    const [changed, ignored, fresh] = await Promise.all([
      this.git(["diff-files", "-z", "--name-only"]).then(names),
      namesIgnored ? this.git([...others, "--ignored", "--directory"]).then(names) : [],
      this.untracked(others),
    ]);
    if (fresh.length > this.limits.maxFiles)
      throw new Error(`there are over ${this.limits.maxFiles} files (undo.maxFiles)`);
    const own = this.ours().map((one) => `${realTarget(one)}/`);
    const [kept, dropped, skipped] = [[], [], ignored] as [string[], string[], string[]];
    for (const name of [...changed, ...fresh]) {
      const file = path.join(this.root, name);
      const stat = lstat(file);
      const isStorable = stat?.isSymbolicLink() || (stat?.isFile() && isReadable(file));
      const fits = isStorable && Number(stat?.size) <= this.limits.maxFileMegabytes * 2 ** 20;
      (fits && !own.some((one) => `${file}/`.startsWith(one)) ? kept : dropped).push(name);
      if (stat && !stat.isDirectory() && kept.at(-1) !== name) skipped.push(name);
    }
    if (dropped.length > 0)
      await this.git(["update-index", "-z", "--force-remove", "--stdin"], list(dropped));
    if (kept.length > 0)
      await this.git(
        ["update-index", "-z", "--add", "--remove", "--replace", "--stdin"],
        list(kept),
      );
    return { tree: (await this.git(["write-tree"])).trim(), skipped };
  }

  /** What differs between two snapshots. */
  async compare(before: string, after: string): Promise<Map<string, [Version, Version]>> {
    const fields = names(await this.git(["diff-tree", "-r", "-z", "--no-renames", before, after]));
    const changes = new Map<string, [Version, Version]>();
    for (let at = 0; at < fields.length; at += 2) {
      const [oldMode, newMode, oldHash, newHash] = (fields[at] ?? "").slice(1).split(" ");
      const version = (mode?: string, hash?: string): Version =>
        Number(mode) ? `${mode} ${hash}` : undefined;
      changes.set(fields[at + 1] ?? "", [version(oldMode, oldHash), version(newMode, newHash)]);
    }
    return changes;
  }

  /** Every file of the latest snapshot. */
  async versions(): Promise<Map<string, Version>> {
    const rows = names(await this.git(["ls-files", "-z", "--stage"]));
    return new Map(
      rows.map((row) => [row.slice(row.indexOf("\t") + 1), row.split(" ", 2).join(" ")]),
    );
  }

  async read(version: Version): Promise<string> {
    return version ? this.git(["cat-file", "blob", version.slice(7)]) : "";
  }

  /** Puts files in the given versions. One that exists keeps its permissions, apart from being executable. */
  async checkOut(wanted: [name: string, version: Version][]): Promise<void> {
    const written = wanted.filter(([, version]) => version);
    const modes = written.map(([name]) => lstat(path.join(this.root, name)));
    for (const [name, version] of wanted) if (!version) this.remove(name);
    if (written.length === 0) return;
    await this.git(
      ["update-index", "-z", "--add", "--replace", "--index-info"],
      list(written.map(([name, version]) => `${version}\t${name}`)),
    );
    await this.git(
      ["checkout-index", "-z", "--force", "-u", "--stdin"],
      list(written.map(([name]) => name)),
    );
    for (const [at, [name, version]] of written.entries()) {
      const mode =
        modes[at]?.isFile() && version?.startsWith("100") ? modes[at].mode & 0o666 : undefined;
      if (mode)
        fs.chmodSync(
          path.join(this.root, name),
          version?.startsWith("100755") ? mode | ((mode & 0o444) >> 2) : mode,
        );
    }
  }

  private remove(name: string): void {
    fs.rmSync(path.join(this.root, name), { force: true });
    for (
      let folder = path.dirname(path.join(this.root, name));
      folder !== this.root;
      folder = path.dirname(folder)
    ) {
      if (folder === process.cwd() || fs.readdirSync(folder).length > 0) return;
      fs.rmdirSync(folder);
    }
  }

  /** git looks inside a nested repository only once it tracks a file there, so each gets a stand-in for a moment. */
  private async untracked(command: string[], depth = 0): Promise<string[]> {
    const found = names(await this.git(command));
    const standIns = found
      .filter((name) => name.endsWith("/"))
      .map((folder) => `${folder}.pink-stand-in`);
    if (standIns.length === 0 || depth === NESTED_REPOSITORIES)
      return found.filter((name) => !name.endsWith("/"));
    await this.git(
      ["update-index", "-z", "--add", "--index-info"],
      list(standIns.map((name) => `${EMPTY_FILE}\t${name}`)),
    );
    return [...standIns, ...(await this.untracked(command, depth + 1))];
  }

  /** Written by hand, because `git init` would cost a process and copy the user's templates. */
  private prepare(): void {
    const at = (name: string): string => path.join(this.directory, name);
    fs.rmSync(at("index.lock"), { force: true });
    if (fs.existsSync(at("HEAD"))) return;
    for (const folder of ["objects", "refs", "info"])
      fs.mkdirSync(at(folder), { recursive: true, mode: 0o700 });
    fs.writeFileSync(at("config"), CONFIG);
    fs.writeFileSync(at("info/exclude"), ALWAYS_IGNORED.join("\n"));
    fs.writeFileSync(at("info/attributes"), "* -text -filter -ident -working-tree-encoding\n");
    fs.writeFileSync(at("HEAD"), "ref: refs/heads/unused\n");
  }
}

export function lstat(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file);
  } catch {
    return undefined;
  }
}

function isReadable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.R_OK);
    return true;
  } catch {
    return false;
  }
}
