import { expect, test } from "vitest";
import { sandbox } from "../support/index.ts";
import { serveRouter } from "../support/router.js";

test("the router's models are listed, downloaded with progress, loaded and unloaded", async () => {
  const router = await serveRouter();
  const rpc = (await sandbox()).rpc();
  const states = async (type, model) =>
    (await rpc.call(type, { model })).data.models.map(({ id, status }) => `${id} ${status}`);
  await rpc.call("login", { provider: "llama.cpp", baseUrl: router.url });
  expect(await states("llama_download", "org/big")).toEqual(["small unloaded", "org/big unloaded"]);
  expect(rpc.records.map(({ statusText }) => statusText)).toContain("org/big: downloading 25%");
  expect(await states("llama_load", "small")).toEqual(["small loaded", "org/big unloaded"]);
  expect(
    (await rpc.call("set_model", { provider: "llama.cpp", modelId: "small" })).data.contextWindow,
  ).toBe(4096);
  expect(await states("llama_unload", "small")).toEqual(["small unloaded", "org/big unloaded"]);
});

test("LLAMA_BASE_URL is enough for the list, and a server that is down is not saved", async () => {
  const [router, box] = [await serveRouter(), await sandbox()];
  expect(
    (await box.run(["--list-models"], { env: { LLAMA_BASE_URL: router.url } })).stdout,
  ).toMatch(/llama\.cpp +small/);
  router.close();
  expect(
    (await box.rpc().call("login", { provider: "llama.cpp", baseUrl: router.url })).error,
  ).toContain("cannot be reached");
  expect(box.exists("~/auth.json")).toBe(false);
});
