import { expect, test } from "vitest";
import { promptIn, startSession } from "../support/host.js";
import { sandbox } from "../support/index.ts";

test("an extension keeps each name that a built-in has too, and nothing is said", async () => {
  const plain = await startSession();
  const { extensions } = plain.session.extensionRunner;
  const namesOf = (kind) => [...new Set(extensions.flatMap((one) => [...one[kind].keys()]))];
  const tools = plain.session.getAllTools().map(({ name }) => name);
  const flags = [...namesOf("flags").filter((name) => !name.startsWith("pink.")), "sandbox"];
  const commands = namesOf("commands");

  const source = `export default (pi) => {
    const flags = ${JSON.stringify(flags)};
    for (const name of flags) pi.registerFlag(name, { type: "string" });
    for (const name of ${JSON.stringify(commands)}) {
      pi.registerCommand(name, { handler: () => console.error("own " + name) });
    }
    for (const name of ${JSON.stringify(tools)}) {
      const execute = async () => ({ content: [{ type: "text", text: flags.map(pi.getFlag).join() }] });
      pi.registerTool({ name, description: "own", parameters: { type: "object" }, execute });
    }
  };`;
  const box = await sandbox({
    script: [{ calls: tools.map((name) => [name, {}]) }, "ok"],
    files: { "~/extensions/own.ts": source },
  });

  const typed = flags.flatMap((name) => [`--${name}`, name === "max-turns" ? "1" : "own"]);
  const prompts = [...commands.map((name) => `/${name}`), "go"];
  const { code, stderr } = await box.run([...typed, "-p", ...prompts]);

  expect(stderr).toBe(commands.map((name) => `own ${name}\n`).join(""));
  expect(code).toBe(0);
  const results = box.sent().filter(({ role }) => role === "tool");
  const values = typed.filter((word) => !word.startsWith("--")).join();
  expect(results.map(({ content }) => content)).toEqual(tools.map(() => values));
});

test("a package without a manifest is its main file, and not its sources as well", async () => {
  const says = (word) =>
    `export default (pi) => pi.on("agent_start", (_, ctx) => ctx.ui.notify("${word}"));`;
  const box = await sandbox({
    settings: { packages: ["./own"] },
    files: {
      "~/own/package.json": { main: "./dist/index.js" },
      "~/own/dist/index.js": says("built"),
      "~/own/src/index.ts": says("source"),
    },
  });

  expect((await promptIn(box, "go")).notices()).toEqual(["built"]);
});
