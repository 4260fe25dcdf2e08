import { atExit } from "../support/processes.ts";
import { KeyDecoder } from "./decoder.ts";
import { ENTER_ALTERNATE, LEAVE_ALTERNATE, Screen, type Surface } from "./screen.ts";

/** Bracketed paste, modifyOtherKeys, and saving the title. */
const MODES_ON = "\x1b[?2004h\x1b[>4;2m\x1b[22;0t";
const MODES_OFF = "\x1b[?2004l\x1b[>4;0m\x1b[23;0t";
/** Buttons, the wheel, and moves while a button is down. */
const MOUSE_ON = "\x1b[?1002h\x1b[?1006h";
const MOUSE_OFF = "\x1b[?1002l\x1b[?1006l";
/** The kitty protocol is set for each screen apart. It is to name keys on a Latin layout too. */
const KITTY_ON = "\x1b[>5u";
const RELEASES_ON = "\x1b[=7u";
const RELEASES_OFF = "\x1b[=5u";
const KITTY_OFF = "\x1b[<u";
const PROGRESS_ON = "\x1b]9;4;3\x07";
const PROGRESS_OFF = "\x1b]9;4;0\x07";

const IDENTITY = { question: "\x1b[>c", answer: /^\x1b\[>[\d;]*c$/, xtermJs: "\x1b[>0;276;0c" };
/** kitty's answer ends with its version, as in 0.26. Before 0.28 it has no pictures in cells. */
const OLD_KITTY = /^\x1b\[>1;4000;(1?\d|2[0-7])c$/;
/** How long an Escape waits to become the start of a sequence. */
const ESCAPE_MS = process.env.SSH_CONNECTION ? 100 : 25;

/** The user's terminal: its keys while we have it, and its modes put back however we let it go. */
export class Terminal implements Surface {
  readonly screen = new Screen(this);
  isActive = false;
  isOldKitty = false;
  onIdentity = (): void => {};
  private readonly decoder = new KeyDecoder();
  private showsProgress = false;
  private reportsReleases = false;
  private reportsMouse = false;
  private undecided: NodeJS.Timeout | undefined;
  private cancelAtExit = (): void => {};

  constructor(
    private readonly onKey: (data: string) => void,
    private readonly onResize: () => void,
  ) {}

  get columns(): number {
    return process.stdout.columns || 80;
  }

  get rows(): number {
    return process.stdout.rows || 24;
  }

  /** Bound now, so that it still reaches the terminal once what extensions print is caught. */
  private readonly send = process.stdout.write.bind(process.stdout);

  write(data: string): void {
    const withKitty = data
      .replace(ENTER_ALTERNATE, ENTER_ALTERNATE + KITTY_ON)
      .replace(LEAVE_ALTERNATE, KITTY_OFF + LEAVE_ALTERNATE);
    this.send(withKitty);
  }

  /** A sign in the terminal's tab that work is going on. */
  showProgress(isShown: boolean): void {
    if (isShown !== this.showsProgress) this.write(isShown ? PROGRESS_ON : PROGRESS_OFF);
    this.showsProgress = isShown;
  }

  /** Asked for after each frame, as that may have gone to the other screen. */
  reportReleases(isWanted: boolean): void {
    if (isWanted) this.write(RELEASES_ON);
    else if (this.reportsReleases) this.write(RELEASES_OFF);
    this.reportsReleases = isWanted;
  }

  reportMouse(isWanted: boolean): void {
    if (isWanted !== this.reportsMouse) this.write(isWanted ? MOUSE_ON : MOUSE_OFF);
    this.reportsMouse = isWanted;
  }

  start(hasMouse: boolean): void {
    if (this.isActive) return;
    this.isActive = true;

    const { stdin, stdout } = process;
    stdin.setRawMode(true);
    stdin.setEncoding("utf8");
    stdin.on("data", this.read);
    stdin.resume();
    stdout.on("resize", this.onResize);

    this.write(MODES_ON + KITTY_ON + IDENTITY.question);
    this.reportMouse(hasMouse);

    this.cancelAtExit = atExit(() => this.stop());
    process.prependListener("exit", this.stop);
  }

  readonly stop = (): void => {
    if (!this.isActive) return;
    this.isActive = false;

    this.cancelAtExit();
    process.off("exit", this.stop);

    this.showProgress(false);
    this.screen.release();
    this.write(MOUSE_OFF + KITTY_OFF + MODES_OFF);
    this.reportsMouse = false;

    const { stdin, stdout } = process;
    stdout.off("resize", this.onResize);
    stdin.off("data", this.read);
    // The terminal may be gone already, as after a hang-up.
    stdin.on("error", () => {});
    stdin.pause();
    stdin.setRawMode(false);
  };

  private identify(answer: string): void {
    this.screen.isXtermJs = answer === IDENTITY.xtermJs;
    this.isOldKitty = OLD_KITTY.test(answer);
    this.onIdentity();
  }

  private readonly read = (chunk: string): void => {
    clearTimeout(this.undecided);

    for (const key of this.decoder.push(chunk)) {
      if (IDENTITY.answer.test(key)) this.identify(key);
      else this.onKey(key);
    }

    if (this.decoder.isUndecided) {
      this.undecided = setTimeout(() => this.decoder.flush().forEach(this.onKey), ESCAPE_MS);
    }
  };
}
