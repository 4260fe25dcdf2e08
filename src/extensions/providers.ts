import type { ProviderConfig } from "../models/config.ts";
import type { ModelRuntime } from "../models/runtime.ts";
import type { Diagnostic } from "../protocol/resources.ts";
import { errorText } from "../support/errors.ts";
import type { Scope } from "../support/scope.ts";
import { lacking } from "./failures.ts";

interface Offer {
  id: string;
  config: ProviderConfig;
  /** Takes it out of the model runtime, once it is in one. */
  withdraw?(): void;
}

/** The providers that a set of extensions registers, which may be before there is a runtime. */
export class OfferedProviders {
  private models: ModelRuntime | undefined;
  private readonly offers = new Set<Offer>();

  /** It stays for as long as `owner` does. */
  add(id: string, config: ProviderConfig, owner: Scope): void {
    if (typeof id !== "string" || "streamSimple" in config) {
      throw lacking("providers with their own stream function");
    }

    const offer = { id, config, withdraw: this.models?.registerProvider(id, config) };
    this.offers.add(offer);
    owner.add(() => this.drop(offer));
  }

  /** What other sessions' extensions registered under the same id stays. */
  remove(id: string): void {
    for (const offer of this.offers) {
      if (offer.id === id) this.drop(offer);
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
        offer.withdraw = models.registerProvider(offer.id, offer.config);
      } catch (error) {
        const message = `An extension's provider is not loaded. ${errorText(error)}`;
        refusals.push({ type: "error", message });
      }
    }
    return refusals;
  }

  private drop(offer: Offer): void {
    this.offers.delete(offer);
    offer.withdraw?.();
  }
}
