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

/** A service names one fault at a time, and each awkward tool may take two tries. */
const MOST_TRIES = 40;

/** By session and model. */
const concessionsMade = new Map<string, Concessions>();

/**
 * One request, sent again without whatever the service refuses. What was given up is announced and
 * remembered only once the model answers, so a wrong guess at the cause costs nothing.
 */
export class Negotiation {
  private readonly key: string;
  private settled: Concessions;
  private concessions: Concessions;
  private tries = 0;
  /** By topic. */
  private readonly notices = new Map<string, string>();

  constructor(
    private readonly route: Route,
    private readonly context: ModelContext,
    private readonly options: StreamOptions,
    private readonly startedAt: number,
  ) {
    this.key = `${options.sessionId} ${modelKey(route.model)} ${route.model.baseUrl}`;
    this.settled = concessionsMade.get(this.key) ?? NO_CONCESSIONS;
    this.concessions = this.settled;
  }

  /** Begins a try. */
  plan(): Request {
    const { route, context, options, concessions } = this;
    this.tries++;
    route.exchange.beginTry();

    return planRequest(
      concededModel(route.model, concessions),
      concededContext(context, concessions),
      options,
      concessions.staleUntil,
    );
  }

  async send(request: Request): Promise<AsyncIterable<unknown>> {
    const { adapter, connection, exchange } = this.route;
    const ownPayload = adapter.payload(request);
    const payload = (await this.options.onPayload?.(ownPayload)) ?? ownPayload;
    const headers = { ...copilotHeaders(request), ...connection.headers };

    exchange.stage = "connecting";
    exchange.restartIdleTimer();
    return adapter.send(payload, { ...connection, headers });
  }

  /** Gives up something more after a failed try. Returns whether another try is worth making. */
  concede(request: Request, error: unknown): boolean {
    const { route, context, concessions, settled, startedAt } = this;
    const rejection = route.exchange.rejectionBehind(error);
    if (!rejection || this.tries === MOST_TRIES) return false;

    const remedy = remedyFor({ rejection, request, context, concessions, settled, startedAt });
    const wouldLoseUnseen = remedy?.isLoss && !this.options.onNotice;
    if (!remedy || wouldLoseUnseen) return false;

    this.concessions = { ...concessions, ...remedy.change };
    if (remedy.outcome) {
      const cause = detailOf(rejection.body) || `HTTP ${rejection.status}`;
      const notice = `${modelKey(route.model)} refused a request (${cause}). ${remedy.outcome}`;
      this.notices.set(remedy.topic, route.exchange.withoutSecrets(notice));
    }
    return true;
  }

  /** The model is answering. */
  settle(): void {
    const { concessions, options } = this;
    if (concessions === this.settled) return;

    if (concessions.staleUntil !== this.settled.staleUntil) options.onReasoningDrop?.();
    this.settled = concessions;
    if (options.sessionId) concessionsMade.set(this.key, concessions);
    for (const notice of this.notices.values()) options.onNotice?.(notice);
  }
}
