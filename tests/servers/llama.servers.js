import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { KEYS, terminal } from "../support/index.ts";
import { boxFor, conversationTests } from "./conversation.js";
import { startLlama } from "./start.js";
import { GREETING } from "./tiny-model.js";

const WINDOW = 16_384;

function useServer(isRouter) {
  let server;
  beforeAll(async () => {
    server = await startLlama({ window: WINDOW, isRouter });
  });
  afterAll(() => server?.stop());
  return () => ({ LLAMA_BASE_URL: server.url });
}

describe("llama-server with one model", () => {
  const variables = useServer(false);

  test("the model is found, with the window that it runs with", async () => {
    const { data } = await (await boxFor(variables())).rpc().call("get_state");
    expect(data.model).toMatchObject({ id: "tiny.gguf", contextWindow: WINDOW, reasoning: true });
  });

  conversationTests(variables, WINDOW);
});

describe("llama-server as a router", () => {
  const variables = useServer(true);

  test("a model is listed, loaded, used and unloaded", async () => {
    const rpc = (await boxFor(variables())).rpc();
    const statuses = async (...call) => (await rpc.call(...call)).data.models;
    const tiny = (status) => expect.objectContaining({ id: "tiny", status, contextWindow: WINDOW });

    expect(await statuses("llama_list")).toContainEqual(tiny("unloaded"));
    expect(await statuses("llama_load", { model: "tiny" })).toContainEqual(tiny("loaded"));
    await rpc.call("set_model", { provider: "llama.cpp", modelId: "tiny" });
    await rpc.prompt("hi");
    expect((await rpc.call("get_last_assistant_text")).data.text).toBe(GREETING);
    expect(await statuses("llama_unload", { model: "tiny" })).toContainEqual(tiny("unloaded"));
  });

  test("/llama shows the router's models", async () => {
    const screen = await terminal(await boxFor(variables()));
    screen.type("/llama");
    await screen.see("/llama");
    screen.type(KEYS.enter);
    await screen.see(/tiny.*unloaded/);
  });
});
