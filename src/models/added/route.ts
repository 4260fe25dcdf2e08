import { type AgentMessage, type AssistantMessage, isUnfinished } from "../../protocol/messages.ts";
import { type Model, modelKey } from "../../protocol/model.ts";
import { clampThinkingLevel } from "../thinking.ts";
import { VIRTUAL_API } from "./layer.ts";
import type { AddedProviders } from "./providers.ts";
import type { Dispatch, Route, RouteRequest } from "./types.ts";

interface Catalogue {
  added: AddedProviders;
  getModel(provider: string, id: string): Model | undefined;
}

export function isVirtual(model: Pick<Model, "api"> | undefined): boolean {
  return model?.api === VIRTUAL_API;
}

/** The real model that gave a reply, if it is still listed. */
export function dispatchOf(models: Catalogue, reply: AssistantMessage): Dispatch | undefined {
  const model = models.getModel(reply.provider, reply.model);
  if (!model || isVirtual(model)) return undefined;
  return { model, thinkingLevel: reply.thinkingLevel };
}

/** The real model that answered last. */
export function latestDispatch(
  models: Catalogue,
  messages: readonly AgentMessage[],
): Dispatch | undefined {
  const reply = messages.findLast(
    (message) => message.role === "assistant" && !isUnfinished(message),
  );
  return reply && dispatchOf(models, reply as AssistantMessage);
}

/** Asks a virtual model where a request goes. Throws unless that is a real model. */
export async function route(
  models: Catalogue,
  request: Omit<RouteRequest, "previous">,
): Promise<Route & Required<Dispatch>> {
  const previous = latestDispatch(models, request.messages);
  const chosen = await models.added.routerOf(request.model).route({ ...request, previous });

  const model = chosen?.model;
  if (!model || isVirtual(model)) {
    const got = model ? `the virtual model ${modelKey(model)}` : "no model";
    throw new Error(`${modelKey(request.model)} must route to a real model, and chose ${got}.`);
  }
  const thinkingLevel = clampThinkingLevel(model, chosen.thinkingLevel ?? "off");
  return { model, thinkingLevel, state: chosen.state };
}
