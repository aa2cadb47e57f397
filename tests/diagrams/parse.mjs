// Parse diagrams with Mermaid's and Graphviz's own code.
// Usage: node parse.mjs NODE_MODULES < '{"mermaid": [TEXT...], "dot": [TEXT...]}'
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const require = createRequire(`${process.argv[2]}/`);
const graphviz = await require("@viz-js/viz").instance();
const { window } = new (require("jsdom").JSDOM)("");
Object.assign(globalThis, { window, document: window.document });
const { default: mermaid } = await import(pathToFileURL(require.resolve("mermaid")));

const parsers = {
  async mermaid(text) {
    await mermaid.parse(text);
    if (!mermaid.mermaidAPI) return {};
    const { db } = await mermaid.mermaidAPI.getDiagramFromText(text);
    const nodes = [...db.getVertices().keys(), ...db.getSubGraphs().map((group) => group.id)];
    return { nodes, edges: db.getEdges().map((edge) => [edge.start, edge.end]) };
  },
  dot(text) {
    const picture = graphviz.renderString(text, { format: "svg" });
    const drawn = new window.DOMParser().parseFromString(picture, "image/svg+xml");
    const labels = (kind) => [...drawn.querySelectorAll(kind)].map((g) => g.querySelector("text").textContent);
    return { nodes: labels(".node"), edges: labels(".edge") };
  },
};

const answers = {};
for (const [language, texts] of Object.entries(JSON.parse(readFileSync(0, "utf8")))) {
  answers[language] = [];
  for (const text of texts) {
    try {
      answers[language].push(await parsers[language](text));
    } catch (error) {
      answers[language].push({ error: `${error}\n${text}` });
    }
  }
}
console.log(JSON.stringify(answers));
