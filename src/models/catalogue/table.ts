import type { TokenAmounts } from "../../protocol/messages.ts";
import type { Model } from "../../protocol/model.ts";

/** What is known of a model, whichever provider row reaches it. One line of a table. */
export interface Facts {
  id: string;
  name: string;
  contextWindow: number;
  maxTokens: number;
  cost: Model["cost"];
  seesImages: boolean;
  /**
   * Empty for a model that does not think. Otherwise the efforts that it takes, and any of `toggle`
   * (it can be switched off), `budget` (it takes a number), `fixed` (it has no control) and
   * `unknown`.
   */
  thinking: string[];
  /** The maker whose API it speaks, where that is not the provider's usual one. Often empty. */
  speaks: string;
}

export interface Table {
  /** The day up to which the data goes, as `2026-11-17`. */
  date: string;
  models: Facts[];
}

const COLUMNS = ["id", "name", "window", "output", "prices", "images", "thinking", "speaks"];

/** Tab-separated, under a line with the source and the date and a line with the columns' names. */
export function formatTable({ date, models }: Table): string {
  const lines = [`# From models.dev (MIT licence), ${date}`, `# ${COLUMNS.join("\t")}`];
  return `${[...lines, ...models.map(lineOf)].join("\n")}\n`;
}

export function parseTable(text: string): Table {
  const [heading = "", _columns, ...lines] = text.split(/\r?\n/);
  const rows = lines.map((line) => line.split("\t"));
  return {
    date: /\d{4}-\d\d-\d\d/.exec(heading)?.[0] ?? "",
    models: rows.filter((cells) => cells.length === COLUMNS.length).map(factsOf),
  };
}

function lineOf(facts: Facts): string {
  const cells = [
    facts.id,
    facts.name,
    facts.contextWindow,
    facts.maxTokens,
    formatCost(facts.cost),
    facts.seesImages ? "yes" : "no",
    facts.thinking.join(",") || "-",
    facts.speaks || "-",
  ];
  return cells.map((cell) => String(cell).replace(/[\s\p{Cc}]+/gu, " ")).join("\t");
}

function factsOf(cells: string[]): Facts {
  const [id = "", name = "", window, output, prices = "", images, thinking = "", speaks = ""] =
    cells;
  return {
    id,
    name,
    contextWindow: Number(window),
    maxTokens: Number(output),
    cost: parseCost(prices),
    seesImages: images === "yes",
    thinking: thinking === "-" ? [] : thinking.split(","),
    speaks: speaks === "-" ? "" : speaks,
  };
}

/** `2/12/0.2/0 200000:4/18/0.4/0`: the usual prices, then each tier's size and prices. */
function formatCost(cost: Model["cost"]): string {
  const tiers = (cost.tiers ?? []).map((tier) => `${tier.inputTokensAbove}:${formatPrices(tier)}`);
  return [formatPrices(cost), ...tiers].join(" ");
}

function formatPrices({ input, output, cacheRead, cacheWrite }: TokenAmounts): string {
  return [input, output, cacheRead, cacheWrite].join("/");
}

function parseCost(cell: string): Model["cost"] {
  const [usual = "", ...upper] = cell.split(" ");
  if (upper.length === 0) return parsePrices(usual);

  const tiers = upper.map((tier) => {
    const [size, prices = ""] = tier.split(":");
    return { inputTokensAbove: Number(size), ...parsePrices(prices) };
  });
  return { ...parsePrices(usual), tiers };
}

function parsePrices(text: string): TokenAmounts {
  const [input = 0, output = 0, cacheRead = 0, cacheWrite = 0] = text.split("/").map(Number);
  return { input, output, cacheRead, cacheWrite };
}
