// Starts real servers on loopback, with one thread and a low priority, in a home of their own.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { waitFor } from "../support/index.ts";
import { OLLAMA_TEMPLATE, tinyModel } from "./tiny-model.js";

const START_LIMIT_MS = 120_000;

async function listen(onConnection) {
  const server = createServer(onConnection);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, port: server.address().port };
}

/** `plan({ home, port })` gives `args` and `env`. Whatever would leave this machine is counted. */
async function startServer(program, healthRoute, plan) {
  const home = fs.mkdtempSync(path.join(tmpdir(), "pink-server-"));
  fs.mkdirSync(path.join(home, "models"));
  fs.writeFileSync(path.join(home, "models/tiny.gguf"), tinyModel());

  const { server: placeholder, port } = await listen();
  placeholder.close();
  const url = `http://127.0.0.1:${port}`;

  const outbound = [];
  const proxy = await listen((socket) => {
    socket.once("data", (line) => {
      outbound.push(String(line));
      socket.destroy();
    });
  });
  const deadEnd = `http://127.0.0.1:${proxy.port}`;
  const { args, env: more } = plan({ home, port });
  const { PATH } = process.env;
  const env = { PATH, HOME: home, HTTPS_PROXY: deadEnd, OMP_NUM_THREADS: "1", ...more };

  let log = "";
  const child = spawn("nice", [program, ...args], { env, detached: true });
  const exited = once(child, "exit");
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += text));

  async function stop() {
    if (child.exitCode === null) process.kill(-child.pid, "SIGKILL");
    await exited;
    proxy.server.close();
    fs.rmSync(home, { recursive: true, force: true });
  }

  async function isUp() {
    if (child.exitCode !== null) throw new Error(`${program} ended. Is it on PATH?\n${log}`);
    const response = await fetch(url + healthRoute).catch(() => undefined);
    return response?.ok;
  }

  await waitFor(isUp, program, START_LIMIT_MS).catch(async (error) => {
    await stop();
    throw error;
  });
  const get = async (route) => (await fetch(url + route)).json();
  return { url, home, env, outbound, get, stop };
}

/** As a router, it offers the model `tiny` and has not loaded it. */
export function startLlama({ window, isRouter }) {
  return startServer("llama-server", "/health", ({ home, port }) => {
    const models = path.join(home, "models");
    const source = isRouter ? ["--models-dir", models] : ["-m", `${models}/tiny.gguf`];
    const limits = ["--threads", 1, "--parallel", 1, "--ctx-size", window];
    return { args: [...source, ...limits, "--port", port, "--jinja", "--offline"].map(String) };
  });
}

/** `models` maps each name to more lines for its Modelfile. None comes from a registry. */
export async function startOllama(models) {
  const server = await startServer("ollama", "/api/version", ({ port }) => ({
    args: ["serve"],
    env: { OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_NO_CLOUD: "1" },
  }));

  const { home, env } = server;
  const file = path.join(home, "Modelfile");
  try {
    for (const [name, more] of Object.entries(models)) {
      const base = [`FROM ${home}/models/tiny.gguf`, `TEMPLATE """${OLLAMA_TEMPLATE}"""`];
      fs.writeFileSync(file, [...base, "PARAMETER num_thread 1", more].join("\n"));
      await promisify(execFile)("ollama", ["create", name, "-f", file], { env });
    }
  } catch (error) {
    await server.stop();
    throw error;
  }
  return server;
}
