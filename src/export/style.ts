export const STYLE = `
:root {
  color-scheme: light dark;
  --accent: light-dark(#b5236f, #f48fc0);
  --muted: light-dark(#666270, #9d99a8);
  --panel: light-dark(#f4f2f6, #232028);
  --line: light-dark(#dcd8e1, #3a3642);
  --bad: light-dark(#b3261e, #ff8a80);
}
body {
  max-width: 52rem;
  margin: 0 auto;
  padding: 1.5rem 1rem 4rem;
  font: 15px/1.55 system-ui, sans-serif;
  background: light-dark(#fff, #17151b);
  color: light-dark(#221f27, #e6e3ec);
  overflow-wrap: anywhere;
}
header {
  border-bottom: 1px solid var(--line);
  margin-bottom: 1rem;
}
header h1 {
  margin: 0;
  font-size: 1.4rem;
}
header p, .note, .thinking, .fork {
  color: var(--muted);
  font-size: .9em;
}
section + section {
  content-visibility: auto;
  contain-intrinsic-size: auto 2000px;
}
a {
  color: var(--accent);
}
img {
  display: block;
  max-width: 100%;
  margin: .5rem 0;
}
code, pre, .tool > summary {
  font: 13px/1.45 ui-monospace, Menlo, Consolas, monospace;
}
code {
  background: var(--panel);
  padding: .1em .3em;
  border-radius: 4px;
}
pre {
  background: var(--panel);
  margin: .5rem 0;
  padding: .6rem .8rem;
  border-radius: 6px;
  overflow: auto;
  max-height: 36rem;
}
pre code {
  padding: 0;
}
table {
  border-collapse: collapse;
  display: block;
  overflow-x: auto;
}
th, td {
  border: 1px solid var(--line);
  padding: .25rem .6rem;
}
blockquote {
  margin-left: 0;
  padding-left: 1rem;
  border-left: 3px solid var(--line);
  color: var(--muted);
}
.user {
  margin: 1.6rem 0 .8rem;
  padding: .6rem .9rem;
  white-space: pre-wrap;
  background: var(--panel);
  border-left: 3px solid var(--accent);
  border-radius: 0 6px 6px 0;
}
.assistant h1, .assistant h2 {
  font-size: 1.15rem;
}
summary {
  cursor: pointer;
  padding: .2rem 0;
  overflow: hidden;
  text-overflow: ellipsis;
  white-space: nowrap;
}
.failed > summary, .note.failed {
  color: var(--bad);
}
.diff span {
  display: block;
}
.added {
  background: light-dark(#d9f5e0, #17361f);
}
.removed {
  background: light-dark(#fde0e0, #451c1f);
}
.label {
  float: right;
  margin: .5rem;
  padding: 0 .5rem;
  border: 1px solid var(--accent);
  border-radius: 1rem;
  font-size: .8em;
}
.fork {
  display: block;
  margin: .5rem 0;
}
.branch {
  margin-top: 3rem;
  padding-top: 1rem;
  border-top: 1px solid var(--line);
}
.branch a {
  font-size: .6em;
  font-weight: normal;
}
`;
