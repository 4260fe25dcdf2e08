/** Hardly anything but the sandbox makes a command say these. */
const OF_A_WALL = /: Read-only file system|EROFS: |: Permission denied|EACCES: /i;
const OF_A_FILE =
  /Read-only file system|Permission denied|Operation not permitted|resource busy|could not (write|lock) config/i;
const OF_NO_NETWORK =
  /Network is unreachable|not resolve host|failure in name resolution|failure resolving|EAI_AGAIN|ENOTFOUND|ENETUNREACH|no such host|dial tcp: lookup|UnknownHostException|nodename nor servname/i;
/** As often, the server has not started. */
const OF_NO_SERVER = /Connection refused|ECONNREFUSED|n.t connect to|not connect to|fetch failed/i;

/** Enough to join a message that two chunks have split. */
const OVERLAP = 60;

/** `likely` is enough to offer the user a run outside. `possible` only merits a word to the model. */
export type Refusal = "likely" | "possible";

/** The kernel does not say what it refused, so this goes by what the command printed. */
export class Symptoms {
  private readonly seen = new Set<RegExp>();
  private recent = "";

  constructor(
    private readonly isNetworkOpen: boolean,
    /** Folders in which files seem not to exist. */
    private readonly hidden: string[],
  ) {}

  add(data: Buffer): void {
    const text = this.recent + data.toString("latin1");
    this.recent = text.slice(-OVERLAP);

    for (const symptom of [OF_A_WALL, OF_A_FILE, OF_NO_NETWORK, OF_NO_SERVER]) {
      if (!this.seen.has(symptom) && symptom.test(text)) this.seen.add(symptom);
    }
    const namesHidden =
      text.includes("No such file") && this.hidden.some((one) => text.includes(one));
    if (namesHidden) this.seen.add(OF_A_WALL);
  }

  noteRefusedHost(): void {
    this.seen.add(OF_NO_NETWORK);
  }

  refusal(hasFailed: boolean): Refusal | undefined {
    const { seen, isNetworkOpen } = this;
    const lacksNetwork = !isNetworkOpen && seen.has(OF_NO_NETWORK);
    if (!hasFailed) return seen.has(OF_A_WALL) || lacksNetwork ? "possible" : undefined;

    if (seen.has(OF_A_WALL) || seen.has(OF_A_FILE) || lacksNetwork) return "likely";
    return !isNetworkOpen && seen.has(OF_NO_SERVER) ? "possible" : undefined;
  }
}
