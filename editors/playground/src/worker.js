// Runs prodsys in Pyodide, away from the page. It passes each request to Python, and each answer back.

const PACKAGES = "/packages";
const address = (name) => new URL(`./python/${name}`, import.meta.url).href;

async function download(name) {
  const response = await fetch(address(name));
  if (!response.ok) throw new Error(`${name} could not be fetched: ${response.status}`);
  return response.arrayBuffer();
}

/** A buffer of Python's is a view of all its memory. */
function memoryHeld(pyodide) {
  const bytes = pyodide.runPython("bytes(1)");
  const view = bytes.getBuffer();
  const size = view.data.buffer.byteLength;
  view.release();
  bytes.destroy();
  return size;
}

async function start() {
  const archives = Promise.all([download("prodsys.zip"), download("libraries.zip")]);
  const { loadPyodide } = await import("./python/pyodide.mjs");
  const pyodide = await loadPyodide({ indexURL: address(""), env: { PRODSYS_CACHE: `${PACKAGES}/cache` } });
  const [prodsys, libraries] = await archives;
  pyodide.unpackArchive(prodsys, "zip", { extractDir: PACKAGES });
  pyodide.FS.writeFile("/libraries.zip", new Uint8Array(libraries));
  pyodide.pyimport("sys").path.extend(pyodide.toPy([PACKAGES, "/libraries.zip"]));
  const tell = (progress) => postMessage({ progress: { ...JSON.parse(progress), memory: memoryHeld(pyodide) } });
  const requests = pyodide.pyimport("prodsys.editor.playground.requests").Requests("/project", tell);
  return { pyodide, requests };
}

async function loadNumpy(pyodide) {
  pyodide.unpackArchive(await download("numpy.zip"), "zip", { extractDir: PACKAGES });
  pyodide.pyimport("importlib").invalidate_caches();
}

async function loadGraphviz(pyodide) {
  const viz = await (await import("@viz-js/viz")).instance();
  const layOut = (dot, engine) => viz.renderString(dot, { engine, format: "json0" });
  pyodide.pyimport("prodsys.views.picture.graphviz").use_layout(layOut);
}

// What only one kind of request needs is fetched when that is first made.
const preparations = {
  check: loadNumpy,
  watch: loadGraphviz,
  consult: loadGraphviz,
};

const started = start();

// The page sends one request at a time.
onmessage = async ({ data: request }) => {
  try {
    const { pyodide, requests } = await started;
    postMessage({ begun: true });
    await preparations[request.method]?.(pyodide);
    delete preparations[request.method];
    postMessage({ answer: JSON.parse(requests.answer(JSON.stringify(request))) });
  } catch (error) {
    postMessage({ failure: String(error.message ?? error) });
  }
};
