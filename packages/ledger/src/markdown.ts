/** Markdown by the line, as markdown-it reads it, since messages must name lines. */
import MarkdownIt from "markdown-it";
import { BadInput } from "#evidence";
import { Source } from "#formats";

export interface Line {
  number: number;
  text: string;
}

/** A run of a line: prose, a code span, or a link's target. */
export interface Piece {
  kind: "text" | "code" | "link";
  text: string;
}

const MAX_FILE = 4 * 2 ** 20;
const MAX_LINE = 20_000;

/** An indented table is still read as one: a row that was taken for code would never be checked. */
const parser = new MarkdownIt("commonmark").disable("code");

function textOf(path: string): string {
  const source = new Source(path, path);
  try {
    let text = "";
    for (const piece of source.pieces()) {
      if ((text += piece).length > MAX_FILE) throw new BadInput(`${path}: it may have at most ${MAX_FILE} characters`);
    }
    return text;
  } finally {
    source.close();
  }
}

/** Every line, with no quote marks or indent. Those in a code block or a comment are empty. */
export function proseOf(path: string): Line[] {
  const text = textOf(path);
  const lines = text.split("\n");
  const tooLong = lines.findIndex((line) => line.length > MAX_LINE);
  if (tooLong >= 0) throw new BadInput(`${path}:${tooLong + 1}: a line may have at most ${MAX_LINE} characters`);
  for (const { type, content, map } of parser.parse(text, {})) {
    if (type === "fence" || (type === "html_block" && content.trimStart().startsWith("<!--"))) lines.fill("", ...map!);
  }
  return lines.map((line, at) => ({ number: at + 1, text: line.replace(/^[\s>]+/, "").trimEnd() }));
}

export function piecesOf(line: string): Piece[] {
  const found: { references?: Record<string, { href: string; title: string }> } = {};
  if (!line.startsWith("[^")) parser.parse(line, found);
  if (found.references) return Object.values(found.references).map(({ href }) => ({ kind: "link", text: href }));

  const pieces: Piece[] = [];
  let kind: "text" | "code" = "text";
  const add = (text: string): unknown =>
    pieces.at(-1)?.kind === kind ? (pieces.at(-1)!.text += text) : pieces.push({ kind, text });
  for (const token of parser.parseInline(line, {})[0]?.children ?? []) {
    const { type, content, markup } = token;
    const target = token.attrGet("href") ?? token.attrGet("src");
    if (target !== null) pieces.push({ kind: "link", text: String(target) });
    if (type === "code_inline") pieces.push({ kind: "code", text: content });
    else if (type === "html_inline" && /^<\/?code>/i.test(content)) {
      kind = content.startsWith("</") ? "text" : "code";
      pieces.push({ kind, text: "" });
    } else if (type === "html_inline") add(/^<\/?(?:br|li|p|ul|ol)\b/i.test(content) ? "\n" : content);
    // In `__tests__/a.test.ts` the underscores are no emphasis.
    else add(markup.startsWith("_") ? markup : content);
  }
  return pieces;
}

/** What a reader sees of some Markdown. */
export const plainText = (text: string): string =>
  piecesOf(text)
    .flatMap((piece) => (piece.kind === "link" ? [] : piece.text))
    .join("")
    .trim();
