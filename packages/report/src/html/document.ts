import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { readReceipt } from "#evidence";
import { findKin } from "../ancestry.js";
import { type Reported, totalsOf } from "../facts.js";
import { escapeMarkup } from "../markup.js";
import { withoutRepeats } from "../repeats.js";
import { packReceipts } from "./pack.js";
import { FRAME_STYLE } from "./style/frame.js";
import { STAGE_STYLE } from "./style/stage.js";

const PAGE_CODE = fileURLToPath(new URL("./page/main.js", import.meta.url));

/** One HTML file that opens offline. It also holds those of the receipts' ancestors that can be found. */
export const renderHtml = (results: readonly Reported[]): string => htmlPieces(results).join("");

/** Recorded text enters the file only compressed, and the policy lets the page load nothing. */
export function htmlPieces(given: readonly Reported[]): string[] {
  const results = withoutRepeats(given);
  const asked = new Set(results.map(({ receipt }) => receipt.digest));
  const ancestors = [...findKin(given.map(({ path, receipt }) => ({ ...receipt, path }))).values()]
    .filter(({ digest }) => !asked.has(digest))
    .map(
      ({ path, digest }) =>
        given.find(({ receipt }) => receipt.digest === digest) ?? { path, receipt: readReceipt(path) },
    );
  const packed = [...packReceipts(results, ancestors)].map(
    ([name, data]) => `<script type="application/gzip" id="packed-${name}">${data}</script>\n`,
  );

  const style = FRAME_STYLE + STAGE_STYLE;
  const modules = JSON.stringify({ imports: pageModules() });
  const start = 'import "main.js";';
  const hash = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const policy = `default-src 'none'; style-src ${hash(style)}; script-src ${hash(modules)} ${hash(start)} data:`;
  const title = escapeMarkup(`Inquest: ${totalsOf(results.map(({ receipt }) => receipt))}`);
  const head = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>${title}</title>
<style>${style}</style>
<div id="report"><p class="hint">${title}. This report needs JavaScript; if a viewer blocks it, download the file.</p></div>
`;
  return [head, ...packed, `<script type="importmap">${modules}</script>\n<script type="module">${start}</script>\n`];
}

/** The page's compiled modules as `data:` URLs. Such a URL has no folder, so each gets a name, such as `dom.js`. */
function pageModules(): Record<string, string> {
  const imports: Record<string, string> = {};
  const files = new Set([PAGE_CODE]);
  for (const file of files) {
    const code = readFileSync(file, "utf8").replace(/ from "(.+)";$/gm, (_, specifier: string) => {
      const other = createRequire(file).resolve(specifier);
      files.add(other);
      return ` from "${basename(other)}";`;
    });
    imports[basename(file)] = `data:text/javascript;base64,${Buffer.from(code).toString("base64")}`;
  }
  return imports;
}
