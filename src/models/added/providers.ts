import { type Model, modelKey } from "../../protocol/model.ts";
import type { StreamFunction } from "../../providers/foreign.ts";
import { unlessAborted } from "../../support/abort.ts";
import { errorText } from "../../support/errors.ts";
import { readTextFile } from "../../support/files.ts";
import { updateJsonFile } from "../../support/json-file.ts";
import { isRecord, parseJson } from "../../support/schema.ts";
import type { CredentialStore } from "../credentials.ts";
import type { KeySource } from "../keyring.ts";
import { type AddedSource, addedSource, findsKey } from "./auth.ts";
import { type Layer, VIRTUAL_API } from "./layer.ts";
import type { ProviderAuth, RefreshContext, VirtualModel } from "./types.ts";

export interface RefreshOptions {
  allowNetwork?: boolean;
  /** All by default. */
  providers?: readonly string[];
  signal?: AbortSignal;
}

const NEEDS_NO_KEY: KeySource = { name: "extension", key: async () => undefined };

/** The providers and virtual models that extensions or an SDK caller add to one runtime. */
export class AddedProviders {
  /** Replaced, never changed. Later ones win. */
  layers: readonly Layer[] = [];

  constructor(
    private readonly credentials: CredentialStore,
    /** Holds what providers ask to keep between runs. */
    private readonly storePath: string,
    private readonly onChange: () => void,
  ) {}

  /** Returns a function that takes back just this call. */
  add(layer: Layer): () => void {
    this.layers = [...this.layers, layer];
    this.onChange();
    return () => this.remove((other) => other === layer);
  }

  remove(isUnwanted: (layer: Layer) => boolean): void {
    if (!this.layers.some(isUnwanted)) return;
    this.layers = this.layers.filter((layer) => !isUnwanted(layer));
    this.onChange();
  }

  /** Those of one provider, the latest first. */
  of(provider: string): Layer[] {
    return this.layers.filter(({ id }) => id === provider).reverse();
  }

  senderFor({ provider, api }: Model): StreamFunction | undefined {
    return this.of(provider)
      .map((layer) => layer.senderFor?.(api))
      .find(Boolean);
  }

  /** Whether a model needs none of our adapters. */
  serves(model: Model): boolean {
    return model.api === VIRTUAL_API || this.senderFor(model) !== undefined;
  }

  routerOf(model: Model): VirtualModel {
    const virtuals = this.of(model.provider).map(({ given }) => given.virtual);
    const found = virtuals.find((virtual) => virtual?.id === model.id);
    if (found) return found;
    throw new Error(`The extension that offered ${modelKey(model)} is gone. Choose another model.`);
  }

  authOf(provider: string): ProviderAuth | undefined {
    return this.of(provider).find(({ auth }) => auth)?.auth;
  }

  /** `usual` is pink's own source, and `hasRealModels` is false when all are virtual. */
  keySource(
    provider: string,
    usual: KeySource | undefined,
    hasRealModels: () => boolean,
  ): AddedSource | undefined {
    if (usual?.name === "--api-key") return usual;

    const layers = this.of(provider);
    const withAuth = layers.find(({ auth }) => auth);
    const source = (withAuth && addedSource(withAuth, this.credentials, usual)) ?? usual;
    if (source || !layers.some(({ given }) => given.virtual)) return source;
    return hasRealModels() ? undefined : NEEDS_NO_KEY;
  }

  /** Asks the providers' own code for keys and models. Returns the failures, by provider. */
  async refresh(options: RefreshOptions = {}): Promise<Map<string, Error>> {
    const { allowNetwork = true, signal = new AbortController().signal } = options;
    const errors = new Map<string, Error>();
    const live = this.layers.filter(
      ({ id, refresh }) => refresh && (options.providers?.includes(id) ?? true),
    );

    const refreshing = live.map(async (layer) => {
      try {
        await unlessAborted(this.refreshOne(layer, allowNetwork, signal), signal);
      } catch (error) {
        errors.set(layer.id, new Error(errorText(error), { cause: error }));
      }
    });
    await Promise.all(refreshing);
    return errors;
  }

  private async refreshOne(layer: Layer, allowNetwork: boolean, signal: AbortSignal) {
    const { id } = layer;
    const kept = parseJson(readTextFile(this.storePath));
    const publish: RefreshContext["publish"] = async ({ persist, update }) => {
      if (!this.layers.includes(layer)) return false;
      if (persist !== undefined) {
        await updateJsonFile(this.storePath, () => [[[id], persist ?? undefined]]);
      }
      update?.();
      return true;
    };

    layer.hasKey = await findsKey(layer, this.credentials, signal);
    const stored = isRecord(kept) ? kept[id] : undefined;
    const credential = this.credentials.get(id);
    await layer.refresh?.({ credential, stored, publish, allowNetwork, signal });
    this.onChange();
  }
}
