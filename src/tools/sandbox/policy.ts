import { homedir } from "node:os";
import path from "node:path";
import { realTarget } from "../../support/files.ts";
import { ancestors, CONFIG_DIR_NAME } from "../../support/paths.ts";
import { gitRules, type Repository } from "./git.ts";
import type { Access, Rule } from "./rule.ts";
import { secretRules } from "./secrets.ts";

/** From the loosest to the strictest. */
const ACCESSES: Access[] = ["write", "read", "none"];

/** These run outside later. They matter when the home folder is the project, or is writable. */
const START_UP_FILES = [
  ".bashrc",
  ".bash_profile",
  ".profile",
  ".zshenv",
  ".zprofile",
  ".zshrc",
  ".gitconfig",
  ".config/git",
  ".config/fish",
  ".config/autostart",
  ".config/systemd",
];

export interface Places {
  project: string;
  agentDir: string;
  /** The project, the private temporary folder, and what the settings add. All are real paths. */
  writable: string[];
  repository: Repository | undefined;
}

/**
 * What may be done with each path, as the files are now. The rule for the nearest folder counts,
 * and what has no rule can be read.
 */
export class Policy {
  /** As they were named, so possibly through symlinks. */
  readonly named: Rule[];
  private readonly byRealPath = new Map<string, Access>();

  constructor({ project, agentDir, writable, repository }: Places) {
    this.named = [
      ...writable.map((folder): Rule => ({ path: folder, access: "write" })),
      ...START_UP_FILES.map((name): Rule => ({ path: path.join(homedir(), name), access: "read" })),
      { path: path.join(project, CONFIG_DIR_NAME), access: "read", ifMissing: "reserve" },
      ...gitRules(project, repository),
      ...secretRules(agentDir),
    ];
    for (const rule of this.named) this.add(rule);
  }

  /** Real paths, each after the folders that hold it. */
  get rules(): Rule[] {
    const rules = [...this.byRealPath].map(([file, access]) => ({ path: file, access }));
    return rules.sort((one, other) => one.path.length - other.path.length);
  }

  accessTo(realPath: string): Access {
    for (const folder of ancestors(realPath)) {
      const access = this.byRealPath.get(folder);
      if (access) return access;
    }
    return "read";
  }

  /** Of two rules for one path, the stricter holds. */
  private add(rule: Rule): void {
    const file = resolved(rule.path);
    const earlier = this.byRealPath.get(file) ?? "write";
    const isStricter = ACCESSES.indexOf(rule.access) >= ACCESSES.indexOf(earlier);
    if (isStricter) this.byRealPath.set(file, rule.access);
  }
}

/** A path that cannot be followed, such as one through a loop of links, leads to nothing. */
export function resolved(file: string): string {
  try {
    return realTarget(file);
  } catch {
    return file;
  }
}
