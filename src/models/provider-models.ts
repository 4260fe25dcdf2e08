import type { Model } from "../protocol/model.ts";
import { SUPPORTED_APIS } from "../providers/stream.ts";
import { buildModel, type ModelEntry, mergeProviders, type ProviderConfig } from "./config.ts";
import { PROVIDERS } from "./providers.ts";

interface Sources {
  builtIn: ProviderConfig;
  /** What extensions and models.json say of the provider. */
  own: ProviderConfig;
  readKnown(): ModelEntry[];
  /** An extension sends this model's requests, so it needs no address and none of our APIs. */
  hasOwnSender(model: Model): boolean;
}

/** One provider's settings and models. The catalogue is read only when the models are asked for. */
export class ProviderModels {
  /** Its `models` are only those of models.json and extensions. */
  readonly config: ProviderConfig;
  private built: Model[] | undefined;
  private readonly faults = new Set<string>();

  constructor(
    private readonly id: string,
    private readonly sources: Sources,
  ) {
    this.config = mergeProviders([sources.builtIn, sources.own]);
  }

  get models(): Model[] {
    this.built ??= this.entries().flatMap((entry) => this.usable(entry) ?? []);
    return this.built;
  }

  /** Why models were left out, if any were. */
  findFaults(): string[] {
    void this.models;
    return [...this.faults];
  }

  /** A model that no list has. What `entry` leaves open gets cautious defaults. */
  improvise(entry: ModelEntry): Model | undefined {
    const { api, baseUrl } = { ...this.models[0], ...this.config };
    if (!api || !baseUrl) return undefined;

    const address = this.sources.own.baseUrl ?? entry.baseUrl ?? baseUrl;
    return this.build({ api, ...entry, baseUrl: address });
  }

  private entries(): ModelEntry[] {
    const { baseUrl, models: added = [] } = this.sources.own;
    const known = this.sources.readKnown();
    if (!baseUrl) return mergeProviders([{ models: known }, { models: added }]).models ?? [];

    // At an address of the user's own, their models are the ones known to be there.
    const addedIds = new Set(added.map(({ id }) => id));
    const others = known.filter(({ id }) => !addedIds.has(id));
    return [...added, ...others.map((entry) => ({ ...entry, baseUrl }))];
  }

  private build(entry: ModelEntry): Model {
    const contextWindow = entry.contextWindow ?? PROVIDERS[this.id]?.contextWindow;
    return buildModel(this.id, this.config, { ...entry, contextWindow });
  }

  private usable(entry: ModelEntry): Model | undefined {
    const model = this.build(entry);
    const fault = this.sources.hasOwnSender(model) ? undefined : faultOf(model);
    if (!fault) return model;

    this.faults.add(fault);
    return undefined;
  }
}

function faultOf({ baseUrl, api }: Model): string | undefined {
  if (!baseUrl) return "it needs a baseUrl";
  if (!SUPPORTED_APIS.includes(api)) return `its api must be one of ${SUPPORTED_APIS.join(", ")}`;
  return undefined;
}
