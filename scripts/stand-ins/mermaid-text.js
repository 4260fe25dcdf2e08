// The one part of beautiful-mermaid that pink uses.
export { renderMermaidASCII } from "beautiful-mermaid";
