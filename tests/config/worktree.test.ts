import { execSync } from "node:child_process";
import { expect, test } from "vitest";
import { loadContextFiles } from "../../src/config/instructions.ts";
import { sandbox } from "../support/index.ts";

const COMMIT = "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm one";

test.each([
  ["its own copy replaces the repository's", "echo topic > trees/a/AGENTS.md", ["topic"]],
  ["without a copy, the repository's counts", "rm trees/a/AGENTS.md", ["main"]],
  ["a personal file still counts", "echo mine > AGENTS.override.md", ["mine", "main"]],
  ["another repository is no copy", "rm trees/a/.git && git init -q trees/a", ["main", "main"]],
])("in a worktree inside its repository, %s", async (_, change, loaded) => {
  const { cwd, agentDir, locate } = await sandbox({ files: { "AGENTS.md": "main\n" } });
  execSync(`${COMMIT} && git worktree add -q trees/a && ${change}`, { cwd });

  const files = loadContextFiles(locate("trees/a"), agentDir, []);
  expect(files.map(({ content }) => content.trim())).toEqual(loaded);
});
