import { type Model, type ModelContext, modelKey, type StreamOptions } from "../protocol/model.ts";
import type { Adapter, Connection, Request } from "./adapter.ts";
import { type Concessions, concededContext, concededModel, NO_CONCESSIONS } from "./concessions.ts";
import { copilotHeaders } from "./copilot.ts";
import type { Exchange } from "./exchange.ts";
import { detailOf } from "./failure.ts";
import { planRequest } from "./plan.ts";
import { remedyFor } from "./remedies.ts";

/** The way to a model's service. */
export interface Route {
  model: Model;
  adapter: Adapter;
  connection: Connection;
  exchange: Exchange;
}

/** A request that the service has accepted, and its answer. */
interface Accepted {
  request: Request;
  chunks: AsyncIterable<unknown>;
}

/** A service names one fault at a time, and each awkward tool may take two tries. */
const MOST_TRIES = 40;

/** By session and model. */
const concessionsMade = new Map<string, Concessions>();

/**
 * Sends the request, and again without whatever the service refuses. What was given up is announced
 * and remembered only once a request passes, so a wrong guess at the cause costs nothing.
 */
export async function negotiate(
  route: Route,
  context: ModelContext,
  options: StreamOptions,
  startedAt: number,
): Promise<Accepted> {
  const { model, exchange } = route;
  const key = `${options.sessionId} ${modelKey(model)} ${model.baseUrl}`;
  const settled = concessionsMade.get(key) ?? NO_CONCESSIONS;
  const notices = new Map<string, string>();
  let concessions = settled;

  for (let tries = 1; ; tries++) {
    exchange.beginTry();
    const request = plan(model, context, options, concessions);

    try {
      const chunks = await send(route, request, options);
      if (concessions !== settled && options.sessionId) concessionsMade.set(key, concessions);
      for (const notice of notices.values()) options.onNotice?.(exchange.withoutSecrets(notice));
      return { request, chunks };
    } catch (error) {
      const { rejection } = exchange;
      if (!rejection || tries === MOST_TRIES) throw error;

      const remedy = remedyFor({ rejection, request, context, concessions, settled, startedAt });
      const wouldLoseUnseen = remedy?.isLoss && !options.onNotice;
      if (!remedy || wouldLoseUnseen) throw error;

      concessions = { ...concessions, ...remedy.change };
      if (remedy.outcome) {
        const cause = detailOf(rejection.body) || `HTTP ${rejection.status}`;
        notices.set(
          remedy.topic,
          `${modelKey(model)} refused a request (${cause}). ${remedy.outcome}`,
        );
      }
    }
  }
}

function plan(
  model: Model,
  context: ModelContext,
  options: StreamOptions,
  concessions: Concessions,
): Request {
  return planRequest(
    concededModel(model, concessions),
    concededContext(context, concessions),
    options,
    concessions.staleUntil,
  );
}

async function send(
  { adapter, connection, exchange }: Route,
  request: Request,
  options: StreamOptions,
): Promise<AsyncIterable<unknown>> {
  const ownPayload = adapter.payload(request);
  const payload = (await options.onPayload?.(ownPayload)) ?? ownPayload;
  const headers = { ...copilotHeaders(request), ...connection.headers };

  exchange.stage = "connecting";
  exchange.restartIdleTimer();
  return adapter.send(payload, { ...connection, headers });
}
