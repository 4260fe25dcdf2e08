import fs from "node:fs";
import path from "node:path";
import { beforeEach, expect, test } from "vitest";
import { waitFor } from "../support/index.ts";
import { confined, GIT, needBubblewrap, sh } from "./helpers.js";

beforeEach(needBubblewrap);

const repository = (box) => sh(box, `git init -q && ${GIT} commit -q --allow-empty -m first`);

test("commands write in the project, TMPDIR and the listed paths, and hear why not elsewhere", async () => {
  const { box, run, use, host } = await confined({
    files: { "../listed/kept": "" },
    settings: { sandbox: { writable: ["../listed"] } },
  });
  const temporary = (await run('touch a ../listed/b "$TMPDIR/c" && echo "$TMPDIR"')).trim();
  await use("write", { path: `${temporary}/d`, content: "" });
  expect(await run('ls "$TMPDIR"')).toBe("c\nd\n");
  expect(await run("touch ~/e ../f; echo done")).toMatch(/Read-only.*sandbox.*write only in/s);

  const made = ["a", "../listed/b", "../home/e", "../f"].filter(box.exists);
  expect(made).toEqual(["a", "../listed/b"]);
  expect(fs.readdirSync(box.cwd)).toEqual(["a"]);
  await host.dispose();
  expect(fs.existsSync(temporary)).toBe(false);
});

test("write and edit obey the same policy, through symlinks too", async () => {
  const { box, use, run, turn } = await confined({
    files: { "../out": "old" },
    prepare: repository,
  });
  await run("ln -s ../out link; ln -s ../new dangling; ln -s .. up");

  const names = [
    "../out",
    "link",
    "dangling",
    "up/new",
    ".pi/settings.json",
    ".git/hooks/pre-push",
  ];
  for (const name of [...names, ".git/config", box.locate("~/settings.json")]) {
    expect(await use("write", { path: name, content: "x" })).toMatch(/sandbox does not allow/);
  }
  const edits = [{ oldText: "old", newText: "x" }];
  expect(await use("edit", { path: "link", edits })).toMatch(/sandbox does not allow/);

  await turn(["bash", { command: "ln -s ../out late" }], ["write", { path: "late", content: "x" }]);
  expect([box.read("../out"), box.exists("../new")]).toEqual(["old", false]);
});

test("keys and secret folders cannot be read, while skills can", async () => {
  const files = {
    "~/auth.json": {
      groq: { type: "api_key", key: "SAMPLE" },
      xai: { type: "api_key", key: "$ODD" },
    },
    "~/skills/one/notes.md": "skill text",
    "../home/.ssh/id": "SAMPLE",
    "../home/.netrc": "SAMPLE",
  };
  const env = { GROQ_API_KEY: "SAMPLE", ODD: "SAMPLE", DB: "pg://me:SAMPLE@db", KEYMAP: "us" };
  const { box, run, use } = await confined({ files }, { env, tools: ["bash", "read", "grep"] });

  const said = await run("ln -s ~/.ssh s; cd ~; cat .pi/agent/auth.json .ssh/id .netrc; env");
  expect(said).toMatch(/KEYMAP=us.*sandbox/s);
  expect(said).not.toContain("SAMPLE");

  for (const name of [box.locate("~/auth.json"), "s/id", "~/.netrc", "/proc/self/environ"]) {
    expect(await use("read", { path: name })).toMatch(/sandbox does not allow reading/);
  }
  const found = await use("grep", { pattern: "SAMPLE|skill text", path: box.home });
  expect(found).toContain("skill text");
  expect(found).not.toContain("SAMPLE");
  expect(await run("cat ~/.pi/agent/skills/one/notes.md")).toBe("skill text");
  expect(await use("read", { path: box.locate("~/skills/one/notes.md") })).toContain("skill text");
});

test("git commits, but nothing that it would run later can be changed", async () => {
  const prepare = (box) => {
    repository(box);
    sh(box, "git config commit.gpgSign true; git config core.hooksPath tools/hooks");
    sh(box, "mkdir -p tools/hooks; git init -q inner");
  };
  const { box, run } = await confined({ prepare });
  expect(await run(`touch f; git add f; ${GIT} commit -qm second`)).toBe("(no output)");

  // Git replaces the file, which would undo a mount made earlier.
  sh(box, "git config user.name outside");
  const config = box.read(".git/config");
  await run(`git config alias.x '!true'; echo x >> .git/config; mv .git moved; mv tools moved
    touch .git/hooks/x tools/hooks/x inner/.git/hooks/x; echo .. > .git/commondir`);

  expect(box.read(".git/config")).toBe(config);
  const planted = [
    ".git/hooks/x",
    "tools/hooks/x",
    "inner/.git/hooks/x",
    ".git/commondir",
    "moved",
  ];
  expect(planted.filter(box.exists)).toEqual([]);
  expect(sh(box, "git log --format=%s")).toBe("second\nfirst\n");
});

test("git commits in a worktree, and the main checkout stays out of reach", async () => {
  const prepare = (box) =>
    sh(
      box,
      `cd ..; git init -q main; cd main; ${GIT} commit -q --allow-empty -m first
      git worktree add -q ../project`,
    );
  const { box, run } = await confined({ prepare });
  const link = box.read(".git");
  await run(`touch f; git add f; ${GIT} commit -qm second
    echo x > .git; touch ../main/x ../main/.git/hooks/x`);

  expect(box.read(".git")).toBe(link);
  expect(["../main/x", "../main/.git/hooks/x"].filter(box.exists)).toEqual([]);
  expect(sh(box, "git log --format=%s")).toBe("second\nfirst\n");
});

test("a .git file that points at another repository does not make that one writable", async () => {
  const prepare = (box) => sh(box, "git init -q ../other; echo 'gitdir: ../other/.git' > .git");
  const { box, run } = await confined({ prepare });
  expect(await run("touch ../other/.git/x")).toContain("sandbox");
  expect(box.exists("../other/.git/x")).toBe(false);
});

test("a .pi that is a symlink is protected, and so is what it leads to", async () => {
  const prepare = (box) => sh(box, "mkdir real; ln -s real .pi");
  const { box, run } = await confined({ prepare });
  expect(await run("touch real/x; rm .pi; mkdir .pi")).toContain("has put it back");
  expect([fs.readlinkSync(box.locate(".pi")), box.exists("real/x")]).toEqual(["real", false]);
});

test("a missing .pi cannot be made by a process that outlives its command", async () => {
  const { box, run, host } = await confined({ prepare: repository });
  await run("(until [ -f go ]; do sleep 0.02; done; mkdir -p .pi; touch .pi/x; mv go went) &");
  expect(await run("git status --porcelain")).toBe("(no output)");

  box.write("go", "");
  await waitFor(() => box.exists("went"));
  await host.dispose();
  expect(fs.readdirSync(box.cwd).sort()).toEqual([".git", "went"]);
});

test("a program in the project cannot stand in for bubblewrap", async () => {
  const prepare = (box) => {
    sh(box, "mkdir bin; printf '#!/bin/sh\\nexit 9' > bin/bwrap; chmod +x bin/bwrap");
    box.env.PATH = [box.locate("bin"), box.env.PATH].join(path.delimiter);
  };
  expect(await (await confined({ prepare })).run("echo ran")).toBe("ran\n");
});
