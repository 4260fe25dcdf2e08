import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { offerFor } from "../../src/cli/completion/offer.ts";
import { mainCommand } from "../../src/cli/flags.ts";
import { KEYS, sandbox, terminal } from "../support/index.ts";

const SUBCOMMANDS = new Map([
  ["uninstall", () => import("../../src/cli/packages.ts")],
  ["config", () => import("../../src/cli/config.ts")],
  ["auth", () => import("../../src/cli/auth.ts")],
  ["mcp", () => import("../../src/cli/mcp.ts")],
]);

async function offered(line) {
  const offer = await offerFor(line.split(" "), SUBCOMMANDS);
  return offer.kind === "words" ? offer.words.map(({ word }) => word) : offer;
}

test("every flag in the help is offered", async () => {
  const inHelp = mainCommand()
    .helpInformation()
    .matchAll(/^ {2}(?:-\w+, )?(--[\w-]+)/gm);
  expect((await offered("-")).sort()).toEqual(Array.from(inHelp, ([, flag]) => flag).sort());
});

test.each([
  ["", ["uninstall", "config", "auth", "mcp"]],
  ["auth log", ["login", "logout"]],
  ["auth print-bearer-token --pro", ["--provider"]],
  ["uninstall --lo", ["--local"]],
  ["mcp add x --exposure di", ["direct"]],
  ["completion-is-a-prompt-here a", []],
  ["-p a", []],
  ["--tui-mode f", ["fullscreen"]],
  ["--tui-mode=f", ["--tui-mode=fullscreen"]],
  ["--thinking me", ["medium"]],
  ["-xt bash,gr", ["bash,grep"]],
  ["--tools +grep,-w", ["+grep,-write"]],
  ["--name --ver", []],
  ["--list-models --verb", ["--verbose"]],
  ["-- --ver", []],
  ["--skill=a", { kind: "files", prefix: "--skill=" }],
  ["--agent-dir ", { kind: "folders", prefix: "" }],
  ["-p @sr", { kind: "files", prefix: "@" }],
  ["--export ./a", { kind: "files", prefix: "" }],
  ["--export id ", { kind: "files", prefix: "" }],
])("pink %s<Tab>", async (line, expected) => {
  expect(await offered(line)).toEqual(expected);
});

test("sessions are offered with their names, as text", async () => {
  const box = await sandbox();
  await box.run(["-p", "--session-id", "s1", "--name", "a\x1b[2J\tname", "hi"]);
  const { stdout } = await box.run(["completion", "--words", "--", "--session", ""]);
  expect(stdout).toBe("words\ns1\ta␛[2J name\n");
});

test.each(["", " ksh", " of the task"])("pink completion%s names the ways out", async (rest) => {
  const { code, stdout, stderr } = await (await sandbox()).run(`completion${rest}`.split(" "));
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/Name a shell: bash, zsh, fish.*\.bashrc.*put -- before/s);
});

describe.each([
  ["bash", "bash --norc", 'eval "$(pink completion bash)"'],
  ["zsh", "zsh -f", 'eval "$(pink completion zsh)"'],
  ["fish", "fish --no-config", "pink completion fish | source"],
])("in %s", (shell, start, install) => {
  const isMissing = spawnSync(shell, ["--version"]).status !== 0;

  test.skipIf(isMissing)("Tab completes words and paths", { timeout: 120_000 }, async () => {
    const box = await sandbox({ files: { "src/my file.ts": "", "skills.md": "", "skunk/a": "" } });
    const { providers } = JSON.parse(box.read("~/models.json"));
    providers.local.models.push({ id: "qwen3:8b" }, { id: "qwen3:$(touch ran)" });
    box.write("~/models.json", { providers });
    box.write("bin/pink", `#!/bin/sh\nexec "${process.execPath}" "${box.cli}" "$@"\n`);
    fs.chmodSync(box.locate("bin/pink"), 0o755);

    const env = { PATH: `${box.locate("bin")}:${box.env.PATH}` };
    const wrapper = ["sh", "-c", `exec ${start}`];
    const tty = await terminal(box, [], { env, wrapper, ready: /[$#%>]/, cols: 160 });
    tty.submit(`${install}; echo READY"-"NOW`);
    await tty.see("READY-NOW");

    for (const [typed, completed] of [
      ["pink compl", "pink completion"],
      ["pink auth print-a", "pink auth print-api-key"],
      ['pink --name "a b" --no-con', 'b" --no-context-files'],
      ["pink --tui-mode=f", "pink --tui-mode=fullscreen"],
      ["pink --model local/qwen3:", "pink --model local/qwen3:8b"],
      ["pink --skill=ski", "pink --skill=skills.md"],
      ["pink --session-dir sk", "pink --session-dir skunk/"],
      ["pink -p @sr", "pink -p @src/"],
      ["pink -p @src/m", "pink -p @src/my\\ file.ts"],
    ]) {
      tty.type(typed, KEYS.tab);
      await tty.see(completed);
      tty.type(KEYS.ctrl("u"));
    }
  });
});
