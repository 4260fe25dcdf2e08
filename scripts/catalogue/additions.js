// Models that are newer than some copies of the data. Each is added only where the data lacks it,
// as an older model with another id, name and prices.
const ADDITIONS = [
  { list: "openai", id: "gpt-6.2-sol", name: "GPT-6.2 Sol", like: "gpt-6.1-sol", input: 2 },
  { list: "openai", id: "gpt-6.3-astra", name: "GPT-6.3 Astra", like: "gpt-6.1-sol", input: 8 },
];

/** The prices of these models keep their proportions, so the price of input gives the others. */
function scaled(prices, factor) {
  const result = { ...prices };
  for (const kind of ["input", "output", "cacheRead", "cacheWrite"]) result[kind] *= factor;
  if (prices.tiers) result.tiers = prices.tiers.map((tier) => scaled(tier, factor));
  return result;
}

export function withAdditions(lists) {
  for (const { list, id, name, like, input } of ADDITIONS) {
    const models = lists.get(list) ?? [];
    const older = models.find((model) => model.id === like);
    if (!older || models.some((model) => model.id === id)) continue;

    models.unshift({ ...older, id, name, cost: scaled(older.cost, input / older.cost.input) });
  }
  return lists;
}
