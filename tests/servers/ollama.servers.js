import { afterAll, beforeAll, expect, test } from "vitest";
import { boxFor, conversationTests } from "./conversation.js";
import { startOllama } from "./start.js";
import { AFTER_TOOL, CUES } from "./tiny-model.js";

const SMALL_WINDOW = 16_384;
let server;

beforeAll(async () => {
  server = await startOllama({ tiny: "", small: `PARAMETER num_ctx ${SMALL_WINDOW}` });
});
afterAll(() => server?.stop());
const variables = () => ({ OLLAMA_HOST: server.url });

async function runningWindow(name) {
  const { models } = await server.get("/api/ps");
  return models.find((model) => model.name === name).context_length;
}

test("each model is listed with the window that pink will ask for", async () => {
  const { data } = await (await boxFor(variables())).rpc().call("get_available_models");
  const windows = Object.fromEntries(data.models.map((model) => [model.id, model.contextWindow]));
  expect(windows).toEqual({ "tiny:latest": 32_768, "small:latest": SMALL_WINDOW });
});

test("the model sees the start of a prompt far longer than 4,096 tokens", async () => {
  const box = await boxFor(variables());
  const prompt = `${CUES.tool} ${"x".repeat(9000)}`;
  const { stdout } = await box.run(["--model", "ollama/tiny:latest", "-p", prompt]);
  expect(stdout).toBe(`${AFTER_TOOL}\n`);
  expect(await runningWindow("tiny:latest")).toBe(32_768);
});

test("through OpenAI's route, as pi sets it up, the small window is reported", async () => {
  const route = { baseUrl: `${server.url}/v1`, api: "openai-completions", apiKey: "ollama" };
  const providers = { ollama: { ...route, models: [{ id: "tiny" }] } };
  const box = await boxFor({}, { "~/models.json": { providers } });
  const { stderr } = await box.run(["-p", "hi"]);

  const kept = await runningWindow("tiny:latest");
  expect(kept).toBeLessThan(32_768);
  expect(stderr).toContain(`keeps only ${kept.toLocaleString("en")} tokens`);
});

conversationTests(variables, SMALL_WINDOW, ["--model", "ollama/small:latest"]);

test("Ollama has contacted nobody", () => {
  expect(server.outbound).toEqual([]);
});
