import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import pLimit from "p-limit";
import { textOf } from "../../protocol/messages.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import { errorText } from "../../support/errors.ts";
import { execCommand } from "../../support/processes.ts";
import { shellWord } from "../../support/text.ts";

interface Place {
  /** The parent's folder. */
  origin: string;
  folder: string;
  cwd: string;
  branch: string;
  base: string;
}

interface Closing {
  /** For the parent's model. */
  account: string;
  branch?: string;
  changedFiles?: string[];
}

const NO_HOOKS = ["-c", "core.hooksPath=/dev/null"];
/** Where git knows no user, a commit would fail. */
const IDENTITY = ["-c", "user.name=pink", "-c", "user.email=pink@localhost"];
const LONGEST_SUBJECT = 72;
const MOST_NAMED = 50;
const IGNORED_NAME = /(?<=^!! ).+/gm;

/** git reads every worktree's record when it adds one, and fails on one that is half written. */
const oneAtATime = pLimit(1);

async function git(cwd: string, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await execCommand("git", [...NO_HOOKS, ...args], { cwd });
  if (code !== 0) throw new Error(stderr.trim());
  return stdout.trimEnd();
}

/** A checkout for one child. Its changes end up on a branch, and the checkout is then removed. */
export class Worktree {
  private outcome: "committed" | "unchanged" | undefined;

  private constructor(private readonly place: Place) {}

  static async add(origin: string, agent: string): Promise<Worktree> {
    const found = await git(origin, "rev-parse", "--show-prefix", "HEAD").catch(
      (error: unknown) => {
        const [cause] = errorText(error).split("\n");
        throw new Error(`The agent ${agent} needs a git repository with a commit (${cause}).`);
      },
    );
    const [prefix = "", base = ""] = found.split("\n");

    const name = `${agent.replace(/[^\w-]+/g, "-")}-${randomBytes(3).toString("hex")}`;
    const branch = `pink/${name}`;
    const folder = path.join(fs.realpathSync(tmpdir()), `pink-${name}`);
    fs.mkdirSync(folder, { mode: 0o700 });
    await oneAtATime(() => git(origin, "worktree", "add", "--quiet", "-b", branch, folder, base));

    const cwd = path.resolve(folder, prefix);
    fs.mkdirSync(cwd, { recursive: true });
    return new Worktree({ origin, folder, cwd, branch, base });
  }

  get cwd(): string {
    return this.place.cwd;
  }

  /**
   * It runs as the child's own commands do, since git obeys files in the checkout, which must not
   * lead out of the sandbox.
   */
  private async commit(child: AgentSession, task: string): Promise<void> {
    const hasIdentity = await git(this.place.origin, "var", "GIT_COMMITTER_IDENT").catch(() => "");
    const options = [...NO_HOOKS, ...(hasIdentity ? [] : IDENTITY)].join(" ");
    const [firstLine = ""] = task.trim().split("\n");
    const subject = shellWord(firstLine.slice(0, LONGEST_SUBJECT).toWellFormed());

    // The child may have gone on to a branch of its own, or to none.
    const steps = [
      "git add --all",
      `{ git diff --cached --quiet || git ${options} commit -q --no-gpg-sign -m ${subject}; }`,
      `git ${options} update-ref refs/heads/${this.place.branch} HEAD`,
    ];
    const { isError, content } = await child.runAsModel(steps.join(" && "));
    if (isError) throw new Error(textOf(content));
  }

  /** As `commit`, it runs as the child's commands do. */
  private async ignoredFiles(child: AgentSession): Promise<string[]> {
    const { isError, content } = await child.runAsModel("git status --porcelain --ignored");
    return isError ? [] : (textOf(content).match(IGNORED_NAME) ?? []);
  }

  /** Never rejects. A checkout whose changes are on no branch will be left where it is. */
  async close(child: AgentSession | undefined, task: string): Promise<Closing> {
    const { origin, folder, branch, base } = this.place;
    try {
      if (child) await this.commit(child, task);
      const ignored = child ? await this.ignoredFiles(child) : [];
      const names = await git(
        origin,
        "diff",
        "--name-only",
        "--no-renames",
        "-z",
        base,
        branch,
        "--",
      );
      const changedFiles = names.split("\0").filter(Boolean);
      this.outcome = changedFiles.length > 0 ? "committed" : "unchanged";

      const lost = ignored.length > 0 ? `\nNot kept, as git ignores them: ${some(ignored)}` : "";
      if (changedFiles.length === 0) return { account: `It changed no files.${lost}` };

      const kept = `Its changes are on the branch ${branch}, not merged: ${some(changedFiles)}`;
      return { account: kept + lost, branch, changedFiles };
    } catch (error) {
      const cause = errorText(error);
      return { branch, account: `Its worktree is left in ${folder}, on ${branch}: ${cause}` };
    }
  }

  /** Does nothing unless it has been closed without a fault. */
  async remove(): Promise<void> {
    const { origin, folder, branch } = this.place;
    if (!this.outcome) return;

    await git(origin, "worktree", "remove", "--force", folder);
    if (this.outcome === "unchanged") await git(origin, "branch", "--delete", "--force", branch);
  }
}

function some(files: string[]): string {
  const named = files.slice(0, MOST_NAMED);
  if (files.length > MOST_NAMED) named.push(`${files.length - MOST_NAMED} more`);
  return named.join(", ");
}
