const TRANSCRIPT = `
:root {
  color-scheme: light dark;
  --accent: light-dark(#b5236f, #f48fc0);
  --muted: light-dark(#666270, #9d99a8);
  --panel: light-dark(#f4f2f6, #232028);
  --line: light-dark(#dcd8e1, #3a3642);
  --bad: light-dark(#b3261e, #ff8a80);
  --page: light-dark(#fff, #17151b);
  scroll-padding-top: 4rem;
}
body {
  margin: 0;
  font: 15px/1.55 system-ui, sans-serif;
  background: var(--page);
  color: light-dark(#221f27, #e6e3ec);
  -webkit-text-size-adjust: 100%;
}
main {
  box-sizing: border-box;
  width: 100%;
  max-width: 54rem;
  margin: 0 auto;
  padding: 1.5rem 1rem 4rem;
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
table {
  border-collapse: collapse;
  display: block;
  overflow-x: auto;
  overflow-wrap: normal;
}
th, td {
  border: 1px solid var(--line);
  padding: .25rem .6rem;
  vertical-align: top;
  white-space: nowrap;
}
th:not([align]) {
  text-align: start;
}
.long {
  min-width: 14em;
  white-space: normal;
}
.long code {
  white-space: nowrap;
}
blockquote {
  margin-left: 0;
  padding-left: 1rem;
  border-left: 3px solid var(--line);
  color: var(--muted);
}
.prompt {
  margin: 1.6rem 0 .8rem;
}
.user {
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
[open] > summary {
  white-space: normal;
}
.failed > summary, .note.failed {
  color: var(--bad);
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

const CODE = `
pre i { font-style: normal; }
.comment, .gutter { color: var(--muted); }
.keyword { color: var(--accent); }
.function { color: light-dark(#5b3fc4, #b9a5ff); }
.variable { color: light-dark(#0b5cad, #8cc4ff); }
.string { color: light-dark(#186a34, #93d9a3); }
.number { color: light-dark(#964600, #f5b87a); }
.type { color: light-dark(#00666e, #72d3da); }
.added { background: light-dark(#d9f5e0, #17361f); }
.removed { background: light-dark(#fde0e0, #451c1f); }
.gutter { user-select: none; }
.diff {
  display: grid;
  grid-template-columns: minmax(max-content, 1fr);
}
`;

/** A bar at the top, from which the list drops down; on a wide screen, a column at the side. */
const NAVIGATION = `
nav {
  position: sticky;
  top: 0;
  z-index: 1;
  display: flex;
  gap: .4rem;
  box-sizing: border-box;
  height: 3.25rem;
  padding: .5rem 1rem;
  background: var(--page);
  border-bottom: 1px solid var(--line);
}
#search:not([hidden]) {
  display: flex;
  flex: 1;
  gap: .3rem;
  min-width: 0;
}
nav input, nav button {
  padding: 0 .6rem;
  font: inherit;
  color: inherit;
  background: var(--panel);
  border: 1px solid var(--line);
  border-radius: 6px;
}
nav input {
  flex: 1;
  min-width: 0;
  font-size: 16px; /* A phone zooms in on a field with smaller text. */
}
nav button {
  cursor: pointer;
}
nav output {
  align-self: center;
  color: var(--muted);
  font-size: .8em;
  white-space: nowrap;
}
nav output:empty, nav output:empty ~ button {
  display: none;
}
#outline {
  inset: 3.25rem 0 auto;
  box-sizing: border-box;
  width: auto;
  max-height: calc(100dvh - 3.25rem);
  margin: 0;
  padding: .3rem .6rem 1rem;
  color: inherit;
  background: var(--page);
  border: 0;
  border-bottom: 1px solid var(--line);
  overscroll-behavior: contain;
}
#outline a {
  display: flex;
  gap: .5rem;
  padding: .4rem;
  color: inherit;
  font-size: .9em;
  text-decoration: none;
  white-space: nowrap;
  border-radius: 4px;
}
#outline a:hover, #outline [aria-current] {
  background: var(--panel);
}
#outline [aria-current] {
  box-shadow: inset 2px 0 var(--accent);
}
#outline span {
  flex: 1;
  overflow: hidden;
  text-overflow: ellipsis;
}
#outline small {
  min-width: 2em;
  color: var(--muted);
  font: inherit;
  text-align: end;
}
#outline b, #outline .leaves {
  color: var(--accent);
}
#outline .heading {
  margin-top: .7rem;
  font-weight: 600;
}
#outline [data-matches]::after {
  content: attr(data-matches);
  color: var(--accent);
}
#outline.filtered a:not([data-matches], .heading),
#outline.filtered div:not(:has([data-matches])) {
  display: none;
}
::highlight(match) {
  background: light-dark(#ffeb99, #5c4d12);
}
::highlight(current) {
  color: #000;
  background: #ffab40;
}
@media screen and (min-width: 60rem) {
  :root {
    scroll-padding-top: 1rem;
  }
  body {
    display: grid;
    grid-template-columns: 20rem minmax(0, 1fr);
  }
  nav {
    flex-direction: column;
    height: 100vh;
    padding: 1rem .6rem 0;
    border-right: 1px solid var(--line);
    border-bottom: 0;
  }
  #search:not([hidden]) {
    flex: 0 0 2.1rem;
  }
  nav > button {
    display: none;
  }
  #outline {
    position: static;
    display: block;
    flex: 1;
    max-height: none;
    padding-inline: 0;
    border: 0;
  }
  #outline a {
    padding-block: .2rem;
  }
}
@media print {
  nav {
    display: none;
  }
  pre {
    max-height: none;
    white-space: pre-wrap;
  }
  .diff {
    display: block;
  }
}
`;

export const STYLE = TRANSCRIPT + CODE + NAVIGATION;
