import type { Model } from "../protocol/model.ts";
import { errorText, Outage } from "../support/errors.ts";
import type { ModelRuntime } from "./runtime.ts";
import { clampThinkingLevel } from "./thinking.ts";

export interface Standing {
  status: "ready" | "not_ready" | "invalid" | "unreachable";
  reason?: string;
}

const PATIENCE_MS = 30_000;
const SMALLEST_REPLY = 16;
const REFUSED = /refused the credentials/;

/** Whether credentials can be had. Only a sign-in's or a cloud chain's service is asked. */
export async function findCredentials(
  runtime: ModelRuntime,
  provider: string,
  model: Model | undefined,
): Promise<Standing> {
  try {
    await (model ? runtime.authorize(model) : runtime.getAuth({ provider }));
    return { status: "ready" };
  } catch (error) {
    const reason = errorText(error);
    if (error instanceof Outage) return { status: "unreachable", reason };
    return { status: runtime.hasConfiguredAuth(provider) ? "invalid" : "not_ready", reason };
  }
}

/** Whether the service takes them, by one tiny request. */
export async function tryCredentials(runtime: ModelRuntime, model: Model): Promise<Standing> {
  const messages = [{ role: "user" as const, content: "Say ok.", timestamp: Date.now() }];
  const reasoning = clampThinkingLevel(model, "off");
  const options = { reasoning, maxTokens: SMALLEST_REPLY, idleTimeoutMs: PATIENCE_MS };

  for await (const event of runtime.stream(model, { messages }, options)) {
    if (event.type !== "error") continue;

    const reason = event.error.errorMessage ?? "";
    if (event.failure?.kind === "transient") return { status: "unreachable", reason };
    return { status: REFUSED.test(reason) ? "invalid" : "not_ready", reason };
  }
  return { status: "ready" };
}
