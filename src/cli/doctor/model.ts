import { randomUUID } from "node:crypto";
import { PROVIDERS } from "../../models/providers.ts";
import type { ModelRuntime } from "../../models/runtime.ts";
import { clampThinkingLevel } from "../../models/thinking.ts";
import { findCredentials } from "../../models/verify.ts";
import { type Model, modelKey } from "../../protocol/model.ts";
import { errorText } from "../../support/errors.ts";
import { formatTokens, plural } from "../../support/text.ts";
import { doubt, type Finding, fail, ok, skip } from "./finding.ts";
import { type Patient, PROBES } from "./probes.ts";

/** Room for some thinking, and a bound on the cost. */
const LONGEST_REPLY = 4096;
/** A local server may have to load the model first. */
const PATIENCE_MS = 120_000;

/** Sends the probes' requests, and keeps count of them. */
class Examination implements Patient {
  requests = 0;
  cost = 0;
  /** What pink had to change in a request before the service took it. */
  readonly notices: string[] = [];
  private readonly sessionId = randomUUID();

  constructor(
    private readonly runtime: ModelRuntime,
    readonly model: Model,
  ) {}

  readonly ask: Patient["ask"] = async (context, level = "off") => {
    const reply = await this.runtime.complete(this.model, context, {
      reasoning: clampThinkingLevel(this.model, level),
      maxTokens: LONGEST_REPLY,
      idleTimeoutMs: PATIENCE_MS,
      sessionId: this.sessionId,
      onNotice: (message) => this.notices.push(message),
    });
    this.requests++;
    this.cost += reply.usage.cost.total;

    if (reply.stopReason === "error") throw new Error(reply.errorMessage);
    return reply;
  };
}

export async function* checkModel(runtime: ModelRuntime, model: Model): AsyncGenerator<Finding> {
  const { provider, api, contextWindow } = model;
  const window = formatTokens(contextWindow);
  yield { check: "model", ...ok(`${modelKey(model)}, ${api}, a window of ${window}`) };

  const { reason } = await findCredentials(runtime, provider, model);
  if (reason) return yield { check: "credentials", ...fail(reason) };
  yield { check: "credentials", ...ok(whereCredentialsAre(runtime, provider)) };

  const examination = new Examination(runtime, model);
  for (const [check, probe] of Object.entries(PROBES)) {
    const outcome = await probe(examination).catch((error) => fail(errorText(error)));
    yield { check, ...outcome };
    for (const notice of examination.notices.splice(0)) yield { check, ...doubt(notice) };

    const isHopeless = check === "text" && outcome.status === "fail";
    if (isHopeless) return yield { check: "the rest", ...skip("They need a model that answers") };
  }

  const { requests, cost } = examination;
  yield { check: "cost", ...ok(`${plural(requests, "request")}, $${cost.toFixed(4)}`) };
}

/** A saved key that hides a newer one in the environment is a common cause of a refusal. */
function whereCredentialsAre(runtime: ModelRuntime, provider: string): string {
  const source = runtime.authSource(provider);
  const { keyVariable, tokenVariable } = PROVIDERS[provider] ?? {};
  const variable = [keyVariable, tokenVariable].find((name) => name && process.env[name]?.trim());

  if (source === "local server") return "The server is asked without a key";
  if (!variable) return `Taken from ${source}`;
  if (source === "environment") return `Taken from ${variable}`;
  return `Taken from ${source}, which wins over ${variable}`;
}
