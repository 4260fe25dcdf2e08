/** `true` leaves the text as it was, and `cat` prints all of it. */
const NOBODY_TO_WAIT_FOR = {
  EDITOR: "true",
  VISUAL: "true",
  HGEDITOR: "true",
  JJ_EDITOR: "true",
  SVN_EDITOR: "true",
  GH_EDITOR: "true",
  KUBE_EDITOR: "true",
  PAGER: "cat",
  GIT_PAGER: "cat",
  GH_PAGER: "cat",
  MANPAGER: "cat",
  AWS_PAGER: "",
  GIT_TERMINAL_PROMPT: "0",
};

/** As settings, these beat the user's files and still give way to a command's own `git -c`. */
const GIT_EDITORS = { "core.editor": "true", "sequence.editor": "true" };

/** An environment in which programs wait for no editor, pager or password. */
export function unattended(environment: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { GIT_EDITOR: _editor, GIT_SEQUENCE_EDITOR: _sequenceEditor, ...rest } = environment;
  return withGitSettings({ ...rest, ...NOBODY_TO_WAIT_FOR }, GIT_EDITORS);
}

export function withGitSettings(
  environment: NodeJS.ProcessEnv,
  settings: Record<string, string>,
): NodeJS.ProcessEnv {
  const env = { ...environment };
  let count = Number(env.GIT_CONFIG_COUNT) || 0;
  for (const [key, value] of Object.entries(settings)) {
    env[`GIT_CONFIG_KEY_${count}`] = key;
    env[`GIT_CONFIG_VALUE_${count}`] = value;
    count++;
  }
  return { ...env, GIT_CONFIG_COUNT: String(count) };
}
