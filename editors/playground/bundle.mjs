// The part of the build that needs Node.js: it bundles the scripts, and packs Python as Pyodide will load it.
import { copyFileSync, mkdirSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";

import { build } from "esbuild";
import { loadPyodide } from "pyodide";

const [stage, site] = process.argv.slice(2);
const python = join(site, "python");

mkdirSync(python, { recursive: true });
for (const name of ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json"]) {
  copyFileSync(join("node_modules", "pyodide", name), join(python, name));
}
copyFileSync(join(stage, "numpy", readdirSync(join(stage, "numpy"))[0]), join(python, "numpy.zip"));

const pyodide = await loadPyodide();
pyodide.mountNodeFS("/stage", stage);
pyodide.mountNodeFS("/site", python);
pyodide.runPython(readFileSync("pack.py", "utf8"));

await build({
  entryPoints: ["src/main.js", "src/worker.js", "src/style.css"],
  alias: { "built/catalog": join(stage, "catalog.json"), "built/grammar": join(stage, "grammar.json") },
  external: ["./python/*"],
  outdir: site,
  bundle: true,
  splitting: true,
  format: "esm",
  minify: true,
  legalComments: "linked",
  logLevel: "warning",
});
