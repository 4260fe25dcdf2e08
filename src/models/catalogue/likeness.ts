import type { Facts } from "./table.ts";

/** What a provider puts before a model's name: a folder, or Bedrock's region and maker. */
const ORIGIN = /^(.*\/|([a-z-]+\.)+(?=[a-z]))/;
/** What it puts behind: a way of serving or billing, or the date of a snapshot. */
const VARIANT = /(-v\d)?:.*|(-(batch|fast|flex|free|spot|us|\d{4}-?\d\d-?\d\d))+(-v\d:.*)?$/;
/** As `4.5`, `4-5` or, at Fireworks, `4p5`. A size such as `70b` is no version. */
const VERSION = /(?<!\d)(\d)(?:[.p-](\d)(?![\db]))?(?![\db])/;

interface Name {
  /** The name without its version, as `claude-sonnet-`. */
  family: string;
  version: number;
}

function nameOf(id: string): Name {
  const plain = id.toLowerCase().replace(ORIGIN, "").replace(VARIANT, "");
  const [, major = "0", minor = "0"] = VERSION.exec(plain) ?? [];
  return { family: plain.replace(VERSION, ""), version: Number(`${major}.${minor}`) };
}

/** The same model under another provider's name for it, or else its latest earlier version. */
export function closestTo(id: string, models: Facts[]): Facts | undefined {
  const wanted = nameOf(id);
  const forerunners = models
    .map((facts) => ({ facts, ...nameOf(facts.id) }))
    .filter(({ family, version }) => family === wanted.family && version <= wanted.version);

  // A free variant has other limits, and no prices to lend.
  const isFree = ({ cost }: Facts): number => Number(cost.output === 0);
  forerunners.sort((a, b) => b.version - a.version || isFree(a.facts) - isFree(b.facts));
  return forerunners[0]?.facts;
}
