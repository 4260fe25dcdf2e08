import { expect, test } from "vitest";
import * as ai from "../../src/compat/ai/index.ts";
import * as agent from "../../src/compat/coding-agent/index.ts";
import { SessionManager } from "../../src/index.ts";
import { promptIn } from "../support/host.js";
import { sandbox } from "../support/index.ts";

test("what pink lacks never stops an extension from loading, and is named when used", async () => {
  const source = `
    import { ArminComponent, main } from "@earendil-works/pi-coding-agent";
    import { contentText } from "@earendil-works/pi-ai/utils/text";
    import * as tui from "@earendil-works/pi-tui";
    import Compile from "typebox/compile";
    class Own extends ArminComponent {}
    class Screen extends tui.TuiAltScreen {}
    Compile({ type: "string" });
    export default (pi) => {
      pi.on("agent_start", (_, ctx) => ctx.ui.notify(contentText("Loaded")));
      pi.on("agent_start", () => new Own());
      pi.on("agent_start", () => main());
    };`;
  const box = await sandbox({ files: { "~/extensions/own.ts": source } });

  expect((await promptIn(box, "go")).notices()).toEqual([
    "Loaded",
    expect.stringContaining("pink does not have ArminComponent"),
    expect.stringContaining("pink does not have main"),
  ]);
});

test("a package finds pi on disk, and its sub-agent runs on pink under the user's rules", async () => {
  const source = `
    export default (pi) => pi.registerCommand("child", { async handler() {
      const entry = import.meta.resolve("@earendil-works/pi-coding-agent");
      const script = \`import { createAgentSession } from "\${entry}";
        const { session } = await createAgentSession();
        await session.prompt("go");
        session.dispose();\`;
      console.error((await pi.exec(process.execPath, ["--input-type=module", "-e", script])).stderr);
    } });`;
  const box = await sandbox({
    script: [{ calls: [["bash", { command: "touch made" }]] }, "ok"],
    settings: { permissions: { deny: ["bash(touch *)"] } },
    files: { "~/extensions/own.ts": source },
  });

  expect((await box.run(["-p", "/child"])).stderr.trim()).toBe("");
  expect(box.sent().at(-1).content).toContain("bash(touch *)");
  expect(box.exists("made")).toBe(false);
});

test("without an extension, nothing is written for pi's packages", async () => {
  const box = await sandbox();
  await promptIn(box, "go");
  expect(box.exists("~/pink/as-pi")).toBe(false);
});

test("a transcript's system messages add up to a prompt and tools", () => {
  const [a, b] = ["a", "b"].map((name) => ({ name, description: "", parameters: {} }));
  const messages = [
    { role: "system", content: "Base", sections: { x: "X", y: "Y" }, toolsAdded: [a] },
    { role: "user", content: "go" },
    { role: "system", content: "", sections: { x: null }, toolsAdded: [b], toolsRemoved: [a] },
  ];

  expect(ai.getCurrentSystemPrompt(messages)).toBe("Base\n\nY");
  expect(ai.getCurrentTools(messages)).toEqual([b]);
  expect(ai.collapseSystemMessages({ messages }).messages).toHaveLength(2);
});

test("a call's arguments can be read while they stream", () => {
  const stream = new ai.ToolCallArgumentsStream();
  expect(stream.append('{"path": "a.t')).toEqual({ path: "a.t" });
  expect(stream.finish().argumentsError).toMatch(/cut off/);

  stream.append('xt"}');
  expect(stream.finish()).toEqual({ arguments: { path: "a.txt" } });
});

test("the context of any leaf is built from a list of entries", () => {
  const log = SessionManager.inMemory();
  const [first] = ["a", "b"].map((content) => log.appendMessage({ role: "user", content }));
  const textsAt = (leaf) =>
    agent.buildSessionContext(log.getEntries(), leaf).messages.map(({ content }) => content);

  expect([textsAt(undefined), textsAt(first), textsAt(null)]).toEqual([["a", "b"], ["a"], []]);
});

test("resizeImage fits an image, and gives null for one that is damaged", async () => {
  const { default: sharp } = await import("sharp");
  const create = { width: 40, height: 20, channels: 3, background: "red" };
  const png = await sharp({ create }).png().toBuffer();

  const resized = await agent.resizeImage(png, "image/png", { maxWidth: 10 });
  expect(resized).toMatchObject({ width: 10, height: 5, originalWidth: 40, wasResized: true });
  expect(await agent.resizeImage(Buffer.from("no"), "image/png")).toBeNull();
});
