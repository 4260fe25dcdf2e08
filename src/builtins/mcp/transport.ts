import { existsSync } from "node:fs";
import { StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import { httpFetch } from "../../providers/http.ts";
import { resolvePath } from "../../support/paths.ts";
import { resolveValues } from "../../support/values.ts";
import type { ServerConfig } from "./config.ts";
import type { McpSignIn } from "./oauth.ts";
import { GroupTransport } from "./stdio.ts";

const UNFIT_FOR_HEADER = /[^\t -~\x80-\xff]/;

/** What a server needs to reach the network from behind a company's proxy. */
const NETWORK_VARIABLE = new RegExp(
  "^((https?|all|no)_proxy|node_use_(env_proxy|system_ca)|node_extra_ca_certs|" +
    "ssl_cert_(file|dir)|(requests|curl|aws)_ca_bundle|git_ssl_cainfo|deno_cert|pip_cert|" +
    "uv_(native_tls|system_certs)|npm_config_(cafile|(https_|no)?proxy))$",
  "i",
);

/** The way to a server, not yet started. Runs any `!command` in its `env` or `headers`. */
export function createTransport(
  config: ServerConfig,
  projectDir: string,
  signIn: McpSignIn,
): Promise<Transport> {
  if (config.command) return overStdio(config.command, config, projectDir);
  return overHttp(config, signIn);
}

async function overStdio(
  command: string,
  config: ServerConfig,
  projectDir: string,
): Promise<Transport> {
  const cwd = resolvePath(projectDir, config.cwd ?? ".");
  const ownEnv = await resolveValues(config.env, config.name);
  if (!existsSync(cwd)) throw new Error(`its cwd, ${cwd}, does not exist`);

  const args = config.args?.map(expandHome) ?? [];
  const network = Object.entries(process.env).filter(([name]) => NETWORK_VARIABLE.test(name));
  const env = { ...getDefaultEnvironment(), ...Object.fromEntries(network), ...ownEnv };
  return new GroupTransport(expandHome(command), args, { cwd, env });
}

async function overHttp(config: ServerConfig, signIn: McpSignIn): Promise<Transport> {
  const headers = await resolveValues(config.headers, config.name);
  for (const [name, value] of Object.entries(headers)) {
    // The error that fetch would throw quotes the value, which may be a secret.
    if (UNFIT_FOR_HEADER.test(value.trim())) {
      const fault = "a line break or another character that cannot be sent";
      throw new Error(`the header ${name} holds ${fault}`);
    }
  }

  const hasOwnAuth = Object.keys(headers).some((name) => name.toLowerCase() === "authorization");
  return new StreamableHTTPClientTransport(new URL(config.url ?? ""), {
    requestInit: { headers },
    authProvider: hasOwnAuth ? undefined : signIn.bearer(),
    fetch: httpFetch,
  });
}

/** No shell stands in between to do this. */
function expandHome(word: string): string {
  if (!word.startsWith("~/")) return word;
  return resolvePath(".", word);
}
