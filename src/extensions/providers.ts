import {
  type Layer,
  layerOfConfig,
  layerOfProvider,
  layerOfVirtual,
} from "../models/added/layer.ts";
import type { AddedConfig, Provider, VirtualModel } from "../models/added/types.ts";
import type { ModelRuntime } from "../models/runtime.ts";
import type { Diagnostic } from "../protocol/resources.ts";
import { unlessAborted, withDeadline } from "../support/abort.ts";
import { errorText } from "../support/errors.ts";
import { isOffline } from "../support/paths.ts";
import type { Scope } from "../support/scope.ts";

interface Offer {
  id: string;
  /** The id of the model, if that is all that is offered. */
  virtualId?: string;
  /** Throws if what the extension gave is faulty. */
  makeLayer(): Layer;
  /** Takes it out of the model runtime, once it is in one. */
  withdraw?(): void;
}

/** How long a start waits for providers that look up their own keys and models. */
const START_PATIENCE_MS = 3000;

/** The providers that a set of extensions registers, which may be before there is a runtime. */
export class OfferedProviders {
  private models: ModelRuntime | undefined;
  private readonly offers = new Set<Offer>();

  /** It stays for as long as `owner` does. */
  add(idOrWhole: string | Provider, config: AddedConfig | undefined, owner: Scope): void {
    if (typeof idOrWhole === "string") {
      this.offer({ id: idOrWhole, makeLayer: () => layerOfConfig(idOrWhole, config ?? {}) }, owner);
    } else {
      this.offer({ id: idOrWhole.id, makeLayer: () => layerOfProvider(idOrWhole) }, owner);
    }
  }

  addVirtual(virtual: VirtualModel, owner: Scope): void {
    const { provider: id, id: virtualId } = virtual;
    const layer = layerOfVirtual(virtual);
    this.remove(id, virtualId);
    this.offer({ id, virtualId, makeLayer: () => layer }, owner);
  }

  /** What other sessions' extensions registered under the same id stays. */
  remove(id: string, virtualId?: string): void {
    for (const offer of this.offers) {
      if (offer.id === id && offer.virtualId === virtualId) this.drop(offer);
    }
  }

  /** Puts them into this runtime, and into no other. Returns what it refused. */
  attachTo(models: ModelRuntime): Diagnostic[] {
    if (models === this.models) return [];
    this.models = models;

    const refusals: Diagnostic[] = [];
    for (const offer of this.offers) {
      offer.withdraw?.();
      try {
        offer.withdraw = models.added.add(offer.makeLayer());
      } catch (error) {
        const message = `An extension's provider is not loaded. ${errorText(error)}`;
        refusals.push({ type: "error", message });
      }
    }
    return refusals;
  }

  /** Has the providers look up their keys and models. A slow one may still finish afterwards. */
  async lookUp(providers?: string[]): Promise<Diagnostic[]> {
    if (!this.models || this.offers.size === 0) return [];

    const refreshing = this.models.added.refresh({ allowNetwork: !isOffline(), providers });
    const patience = withDeadline(undefined, START_PATIENCE_MS);
    const errors = await unlessAborted(refreshing, patience).catch(() => []);
    return [...errors].map(([id, { message }]) => {
      return { type: "warning", message: `The models of ${id} were not listed: ${message}` };
    });
  }

  private offer(offer: Offer, owner: Scope): void {
    offer.withdraw = this.models?.added.add(offer.makeLayer());
    this.offers.add(offer);
    owner.add(() => this.drop(offer));
    void this.lookUp([offer.id]);
  }

  private drop(offer: Offer): void {
    this.offers.delete(offer);
    offer.withdraw?.();
  }
}
