// A folder that was chosen in the browser, as an archive for the server.

const BLOCK = 512;
const encode = (text) => new TextEncoder().encode(text);
const padding = (size) => new Uint8Array((BLOCK - (size % BLOCK)) % BLOCK);

/** A header of GNU tar. Its name is of no account, since an entry of type `L` gives each file's path. */
function header(type, size) {
  const bytes = new Uint8Array(BLOCK);
  const fields = { 0: "file", 100: "0000755", 124: size.toString(8), 148: " ".repeat(8), 156: type, 257: "ustar  " };
  for (const [offset, text] of Object.entries(fields)) bytes.set(encode(text), Number(offset));
  const checksum = bytes.reduce((sum, byte) => sum + byte);
  bytes.set(encode(`${checksum.toString(8)}\0`), 148);
  return bytes;
}

/**
 * Dot files and Python's virtual environments stay on the entrant's machine, as with `arena submit`.
 * @param {File[]} files
 */
export function packFolder(files) {
  const environments = files
    .filter(({ name }) => name === "pyvenv.cfg")
    .map((file) => file.webkitRelativePath.slice(0, -file.name.length));
  const isWanted = ({ webkitRelativePath: path }) =>
    !path.includes("/.") && !environments.some((folder) => path.startsWith(folder));
  const parts = files.filter(isWanted).flatMap((file) => {
    const path = encode(file.webkitRelativePath.replace(/^[^/]*/, "entry"));
    return [header("L", path.length), path, padding(path.length), header("0", file.size), file, padding(file.size)];
  });
  const packed = new Blob([...parts, new Uint8Array(2 * BLOCK)]).stream().pipeThrough(new CompressionStream("gzip"));
  return new Response(packed).blob();
}
