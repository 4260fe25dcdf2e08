import { homedir } from "node:os";
import path from "node:path";
import { readTextFile } from "../../support/files.ts";
import { CONFIG_DIR_NAME } from "../../support/paths.ts";
import type { Rule } from "./rule.ts";

const SECRETS_IN_HOME = [
  ".ssh",
  ".gnupg",
  ".aws",
  ".azure",
  ".kube",
  ".config/gcloud",
  ".config/gh",
  ".config/git/credentials",
  ".git-credentials",
  ".docker/config.json",
  ".netrc",
  ".npmrc",
  ".pypirc",
  ".pgpass",
  ".vault-token",
  ".cargo/credentials",
  ".cargo/credentials.toml",
  ".password-store",
  ".local/share/keyrings",
  "Library/Keychains",
  ".claude/.credentials.json",
  ".codex/auth.json",
];

/** These hold keys, or name the variables that do. They may be links to somewhere else. */
const KEY_FILES = ["auth.json", "models.json", "mcp.json"];
/** The model needs these, for skills and their scripts. The rest has keys and other sessions. */
const READABLE_IN_AGENT_DIR = ["skills", "prompts", "extensions", "npm", "git", "tmp", "bin"];

const SECRET_NAME =
  /(^|_)(API_?KEY|KEYS?|TOKENS?|SECRETS?|PASS|PAT|AUTH|CREDENTIALS?)(_|$)|(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE)$/i;
const HARMLESS_NAME = /^(GIT_CONFIG_KEY_\d+|HOME|PATH|PWD|USER|SHELL|LANG|XDG_\w+)$/;
const URL_WITH_PASSWORD = /:\/\/[^/@\s:]*:[^/@\s]+@/;
const VARIABLE_IN_CONFIG = /\$\{?(\w+)/g;

export function secretRules(agentDir: string): Rule[] {
  const hidden = (...names: string[]): Rule => ({ path: path.join(...names), access: "none" });
  const agentDirRules = (folder: string): Rule[] => [
    { ...hidden(folder), ifMissing: "reserve" },
    ...KEY_FILES.map((name) => hidden(folder, name)),
    ...READABLE_IN_AGENT_DIR.map((name): Rule => ({ ...hidden(folder, name), access: "read" })),
  ];

  const agentDirs = new Set([agentDir, path.join(homedir(), CONFIG_DIR_NAME, "agent")]);
  return [
    ...SECRETS_IN_HOME.map((name) => hidden(homedir(), name)),
    ...[...agentDirs].flatMap(agentDirRules),
  ];
}

/** Less the variables that look like credentials, and those that pink takes its own from. */
export function withoutSecrets(env: NodeJS.ProcessEnv, agentDir: string): NodeJS.ProcessEnv {
  const configured = KEY_FILES.map((name) => readTextFile(path.join(agentDir, name))).join("\n");
  const named = new Set([...configured.matchAll(VARIABLE_IN_CONFIG)].map(([, name]) => name));

  function isSecret(name: string, value = ""): boolean {
    if (HARMLESS_NAME.test(name)) return false;
    return SECRET_NAME.test(name) || named.has(name) || URL_WITH_PASSWORD.test(value);
  }
  return Object.fromEntries(Object.entries(env).filter((pair) => !isSecret(...pair)));
}
