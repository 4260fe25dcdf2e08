const REQUEST = `Write AGENTS.md for this project: the notes that a coding agent reads before \
every task here.

First look at the README, the build and package files, the CI configuration and some typical \
source and test files. Carry over what still holds from other agents' instruction files, such as \
CLAUDE.md or .cursorrules. If AGENTS.md exists, improve it and keep what its authors wrote.

Include only what you found evidence for:
- the commands to build, lint and test, and to run one test
- how the code is laid out, where the folder names do not tell
- conventions and traps that a newcomer would get wrong

Leave out general advice and lists of files. Stay under 60 lines. Change no other file.`;

/** The prompt behind /init. `wishes` are the user's own words on it. */
export function initPrompt(wishes = ""): string {
  return `${REQUEST}\n\n${wishes}`.trim();
}
