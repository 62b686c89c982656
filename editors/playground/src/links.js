// A link carries its files in the fragment, which a browser sends to no server: JSON, deflated, in URL-safe Base64.
import catalog from "built/catalog";

const MOST_FILES = 100;

export async function encode(files, problem) {
  const json = new Blob([JSON.stringify({ version: 1, files, problem })]);
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const binary = Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join("");
  return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Throws unless the link holds files with sound names, within the limit on size. */
export async function decode(fragment) {
  const packed = Uint8Array.from(atob(fragment.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
  let size = 0;
  const limited = new TransformStream({
    transform(chunk, output) {
      if ((size += chunk.length) > catalog.fileLimit) throw new RangeError("the link is too large");
      output.enqueue(chunk);
    },
  });
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limited);
  const { files, problem } = await new Response(stream).json();
  const entries = Object.entries(files);
  const areSound = entries.every(([name, text]) => isFileName(name) && typeof text === "string");
  if (!areSound || entries.length > MOST_FILES || !entries.some(([name]) => isRuleFile(name))) {
    throw new TypeError("the link holds no puzzle");
  }
  return { files, problem: typeof problem === "string" ? problem : null };
}

export const isRuleFile = (name) => name.endsWith(".rules");
export const isFileName = (name) => /^[^./\\\p{C}][^/\\\p{C}]{0,79}$/u.test(name) && name !== "__proto__";
