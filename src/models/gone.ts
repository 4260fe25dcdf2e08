const MODEL = /model|deployment/i;
const GONE = new RegExp(
  [
    /not[ _](be )?(found|available|supported|accessible)|does ?n[o']t exist|no longer/,
    /decommissioned|deprecated|retired|end of (its )?life|no endpoints/,
    /(unknown|invalid|unsupported)[ _]model|model identifier is invalid|non-serverless/,
    /(not|don't) have access to|not_found_error|HTTP 404: model:/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);
/** What a service may call unsupported or deprecated while the model itself is there. */
const PART_OF_A_REQUEST = /parameter|field|\btools?\b|image|thinking|reasoning|temperature/i;
const NO_QUOTA = /has no quota left/;

/** Whether a failure's message says that this account cannot use the model at all. */
export function saysModelIsGone(errorMessage: string): boolean {
  if (NO_QUOTA.test(errorMessage)) return true;

  // Our own advice, which follows the service's words, speaks of models too.
  const said = /\((HTTP 40[034]\b.*)\)\./s.exec(errorMessage)?.[1] ?? "";
  return MODEL.test(said) && GONE.test(said) && !PART_OF_A_REQUEST.test(said);
}
