// The part of the build that needs Node.js: it bundles the scripts, and packs Python as Pyodide will load it.
import { copyFileSync, existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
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

const { metafile } = await build({
  entryPoints: ["src/main.js", "src/worker.js", "src/style.css"],
  alias: { "built/catalog": join(stage, "catalog.json"), "built/grammar": join(stage, "grammar.json") },
  external: ["./python/*"],
  outdir: site,
  bundle: true,
  splitting: true,
  format: "esm",
  minify: true,
  metafile: true,
  logLevel: "warning",
});

// The site holds other people's code, so it carries their notices. Those of Python's packages are in the archives.
const bundled = Object.keys(metafile.inputs).flatMap((path) => path.match(/node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
const notices = [...new Set(["node_modules/pyodide", ...bundled])].map((folder) => {
  const { name, version, license, repository } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const text = existsSync(join(folder, "LICENSE")) ? readFileSync(join(folder, "LICENSE"), "utf8") : "";
  return `${name} ${version}, ${license}, ${repository?.url ?? repository}\n\n${text}`;
});
writeFileSync(join(site, "notices.txt"), notices.join("\n\n"));
