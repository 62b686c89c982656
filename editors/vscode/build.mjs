// Bundles the extension, and has prodsys write its grammar.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";

import { build } from "esbuild";

await build({
  entryPoints: ["extension.js"],
  outdir: "built",
  bundle: true,
  minify: true,
  platform: "node",
  external: ["vscode"],
});
const python = process.platform === "win32" ? "python" : "python3";
writeFileSync("built/grammar.json", execFileSync(python, ["-m", "prodsys.editor.colouring"]));
