// /tournaments/ID: the report, kept up to date while the tournament runs.

import { getText, keepFresh } from "./api.js";
import { h, render } from "./dom.js";

export async function show(root, id) {
  const page = h("div");
  document.title = "Tournament · Arena";
  root.replaceChildren(page);
  await keepFresh(2000, async () => {
    // The server has escaped every name, and a parsed document runs no script.
    const html = await getText(`/api/tournaments/${id}/report?bare=true`);
    const report = new DOMParser().parseFromString(html, "text/html").querySelector("main");
    render(page, report);
    return report?.dataset.running !== undefined;
  });
}
