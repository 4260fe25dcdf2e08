import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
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

async function git(cwd: string, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await execCommand("git", [...NO_HOOKS, ...args], { cwd });
  if (code !== 0) throw new Error(stderr.trim());
  return stdout.trimEnd();
}

/** A checkout for one child. Its changes end up on a branch, and the checkout is then removed. */
export class Worktree {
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
    await git(origin, "worktree", "add", "--quiet", "-b", branch, folder, base);

    const cwd = path.resolve(folder, prefix);
    fs.mkdirSync(cwd, { recursive: true });
    return new Worktree({ origin, folder, cwd, branch, base });
  }

  get cwd(): string {
    return this.place.cwd;
  }

  /**
   * Returns what went wrong, if anything did. It runs as the child's own commands do, since git
   * obeys files in the checkout, which must not lead out of the sandbox.
   */
  async commit(child: AgentSession, task: string): Promise<string | undefined> {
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
    try {
      const { isError, content } = await child.runAsModel(steps.join(" && "));
      return isError ? textOf(content) : undefined;
    } catch (error) {
      return errorText(error);
    }
  }

  /** Never rejects. A checkout whose changes are on no branch is left where it is. */
  async close(commitFault: string | undefined): Promise<Closing> {
    const { folder, branch } = this.place;
    try {
      if (commitFault) throw new Error(commitFault);
      return await this.remove();
    } catch (error) {
      const cause = errorText(error);
      return { branch, account: `Its worktree is left in ${folder}, on ${branch}: ${cause}` };
    }
  }

  private async remove(): Promise<Closing> {
    const { origin, folder, branch, base } = this.place;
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

    await git(origin, "worktree", "remove", "--force", folder);
    if (changedFiles.length === 0) {
      await git(origin, "branch", "--delete", "--force", branch);
      return { account: "It changed no files." };
    }

    const named = changedFiles.slice(0, MOST_NAMED);
    if (changedFiles.length > MOST_NAMED) named.push(`${changedFiles.length - MOST_NAMED} more`);
    const account = `Its changes are on the branch ${branch}, not merged: ${named.join(", ")}`;
    return { account, branch, changedFiles };
  }
}
