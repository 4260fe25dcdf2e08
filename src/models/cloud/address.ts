import type { CloudRequest } from "./access.ts";

const PLACEHOLDER = /\{([A-Z_]+)\}/g;

/** The variables that an address such as `https://{REGION}.example.com` needs. */
export function variablesIn(baseUrl: string): string[] {
  return [...baseUrl.matchAll(PLACEHOLDER)].map(([, name = ""]) => name);
}

/** The model's address with its variables filled in. */
export function fillAddress({ model, variable }: Pick<CloudRequest, "model" | "variable">): string {
  return model.baseUrl.replace(PLACEHOLDER, (_, name: string) => {
    const value = variable(name);
    if (value) return addressPart(name, value);

    const advice = `Set it, or run \`pink auth login ${model.provider}\`.`;
    throw new Error(`${model.provider} needs ${name}. ${advice}`);
  });
}

/** A slash or a dot in it would send the credentials to another place. */
export function addressPart(name: string, value: string): string {
  if (/^[\w-]+$/.test(value)) return value;
  throw new Error(`${name} must be a plain name of letters, digits and hyphens, not an address.`);
}
