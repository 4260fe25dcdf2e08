// Reading one kind of resource, a credential or a trust decision, without a session.
import path from "node:path";
import { loadContextFiles } from "../config/instructions.ts";
import { filesAt } from "../config/resource-files.ts";
import { loadSkills as readSkills } from "../config/skills.ts";
import { nearestTrust, protectedResources, trustFile } from "../config/trust.ts";
import { type Credential, CredentialStore } from "../models/credentials.ts";
import type { ContextFile, SourceInfo } from "../protocol/resources.ts";
import { realTarget } from "../support/files.ts";
import { changeJsonFileNow, type JsonChange } from "../support/json-file.ts";
import { CONFIG_DIR_NAME, getAgentDir, getPackageDir, resolvePath } from "../support/paths.ts";

export type LoadSkillsResult = ReturnType<typeof readSkills>;

export interface LoadSkillsOptions {
  cwd: string;
  agentDir: string;
  skillPaths: string[];
  /** The agent directory's and the project's `skills` folders. Trust is the caller's to check. */
  includeDefaults: boolean;
}

function skillsAt(location: string, source: string, scope: SourceInfo["scope"]): SourceInfo[] {
  const origin = { source, scope, origin: "top-level", baseDir: location } as const;
  return filesAt("skills", location).map((file) => ({ path: file, ...origin }));
}

export function loadSkillsFromDir(options: { dir: string; source: string }): LoadSkillsResult {
  const { dir, source } = options;
  const scope = source === "user" || source === "project" ? source : "temporary";
  return readSkills(skillsAt(path.resolve(dir), source, scope));
}

export function loadSkills(options: LoadSkillsOptions): LoadSkillsResult {
  const { cwd, agentDir, skillPaths, includeDefaults } = options;
  const found = skillPaths.flatMap((one) => skillsAt(resolvePath(cwd, one), "local", "temporary"));
  if (includeDefaults) {
    found.push(...skillsAt(path.join(cwd, CONFIG_DIR_NAME, "skills"), "local", "project"));
    found.push(...skillsAt(path.join(agentDir, "skills"), "local", "user"));
  }

  const byPath = new Map(found.map((one) => [one.path, one]));
  return readSkills([...byPath.values()]);
}

export function loadProjectContextFiles(place: { cwd: string; agentDir: string }): ContextFile[] {
  return loadContextFiles(place.cwd, place.agentDir, []);
}

/** As it is saved: a key that names a variable or a command is not resolved. */
export function readStoredCredential(
  provider: string,
  authPath = path.join(getAgentDir(), "auth.json"),
): Credential | undefined {
  const store = new CredentialStore(authPath);
  store.load();
  return store.get(provider);
}

export function hasTrustRequiringProjectResources(cwd: string): boolean {
  return protectedResources(cwd).length > 0;
}

/** `null` is no decision. */
export type ProjectTrustDecision = boolean | null;

export interface ProjectTrustUpdate {
  path: string;
  decision: ProjectTrustDecision;
}

/** The saved decisions. One holds for its folder and for all below it. */
export class ProjectTrustStore {
  constructor(private readonly agentDir: string) {}

  get(cwd: string): ProjectTrustDecision {
    return this.getEntry(cwd)?.decision ?? null;
  }

  getEntry(cwd: string): { path: string; decision: boolean } | null {
    return nearestTrust(this.agentDir, cwd) ?? null;
  }

  set(cwd: string, decision: ProjectTrustDecision): void {
    this.setMany([{ path: cwd, decision }]);
  }

  setMany(updates: ProjectTrustUpdate[]): void {
    const changes = updates.map(
      ({ path: folder, decision }): JsonChange => [[realTarget(folder)], decision ?? undefined],
    );
    changeJsonFileNow(trustFile(this.agentDir), changes);
  }
}

export function getDocsPath(): string {
  return path.join(getPackageDir(), "docs");
}

export function getExamplesPath(): string {
  return path.join(getPackageDir(), "examples");
}

export function getReadmePath(): string {
  return path.join(getPackageDir(), "README.md");
}
