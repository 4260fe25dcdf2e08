export type ImageProtocol = "kitty" | "iterm2";

interface Capabilities {
  images: ImageProtocol | false;
  hyperlinks: boolean;
  trueColor: boolean;
}

type Overrides = { [Name in keyof Capabilities]?: Capabilities[Name] | "auto" };

const SWITCHES = new Map([
  ["1", true],
  ["0", false],
]);
const PROTOCOLS = new Map<string, ImageProtocol | false>([
  ["kitty", "kitty"],
  ["iterm2", "iterm2"],
  ["none", false],
]);

function detect(env: NodeJS.ProcessEnv): Capabilities {
  const { TERM = "", TERM_PROGRAM = "", LC_TERMINAL = "", COLORTERM = "" } = env;
  const trueColor = /truecolor|24bit/.test(COLORTERM) && (!TERM.startsWith("screen") || !!env.TMUX);

  // A multiplexer inherits the variables of a terminal, but does not pass its sequences on.
  const isMultiplexed = env.TMUX || env.ZELLIJ || /^(tmux|screen)/.test(TERM);
  if (isMultiplexed) return { images: false, hyperlinks: false, trueColor };

  const name = `${TERM} ${TERM_PROGRAM} ${LC_TERMINAL}`.toLowerCase();
  if (/kitty|ghostty/.test(name)) return { images: "kitty", hyperlinks: true, trueColor };
  if (/iterm|wezterm/.test(name)) return { images: "iterm2", hyperlinks: true, trueColor };

  const hasLinks = /vscode|alacritty|foot/.test(name) || env.VTE_VERSION || env.WT_SESSION;
  return { images: false, hyperlinks: Boolean(hasLinks), trueColor };
}

function unlessAuto<Value>(value: Value | "auto"): Value | undefined {
  return value === "auto" ? undefined : value;
}

/** What the terminal can do: as the settings say, else pi's variables, else by its name. */
export function capabilitiesOf(settings: Overrides, env = process.env): Capabilities {
  const { PI_IMAGE_PROTOCOL = "", PI_HYPERLINKS = "", PI_TRUE_COLOR = "" } = env;
  const found = detect(env);
  const wanted = unlessAuto(settings.images) ?? PROTOCOLS.get(PI_IMAGE_PROTOCOL) ?? found.images;
  return {
    // iTerm2 and WezTerm may lack the part of kitty's protocol that is used here.
    images: wanted && found.images === "iterm2" ? "iterm2" : wanted,
    hyperlinks: unlessAuto(settings.hyperlinks) ?? SWITCHES.get(PI_HYPERLINKS) ?? found.hyperlinks,
    trueColor: unlessAuto(settings.trueColor) ?? SWITCHES.get(PI_TRUE_COLOR) ?? found.trueColor,
  };
}
