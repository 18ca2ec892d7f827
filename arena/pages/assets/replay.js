// A replay in one file, which carries its match as gzipped JSON.

import { Theatre } from "./theatre.js";

const packed = Uint8Array.from(atob(document.body.dataset.content ?? ""), (char) => char.charCodeAt(0));
const text = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
const { programme, steps } = await new Response(text).json();

const theatre = new Theatre();
document.body.append(theatre.element);
await theatre.open(programme);
theatre.extend(steps, true);
