/** Markdown by the line, since messages must name lines. marked reads what is within a line. */
import { Lexer, type Token } from "marked";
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

/** The lines that are not in a code block or a comment, with no quote marks or indent. */
export function proseOf(path: string): Line[] {
  let fence: string | undefined;
  let inComment = false;
  return textOf(path)
    .split("\n")
    .map((whole, at) => {
      if (whole.length > MAX_LINE)
        throw new BadInput(`${path}:${at + 1}: a line may have at most ${MAX_LINE} characters`);
      const text = whole.replace(/^[\s>]+/, "").trimEnd();
      const mark = /^(?:`{3,}(?!.*`)|~{3,})/.exec(text)?.[0];
      inComment ||= fence === undefined && text.startsWith("<!--");
      const isHidden = inComment || fence !== undefined || mark !== undefined;
      if (inComment) inComment = !text.includes("-->");
      else if (fence === undefined) fence = mark;
      else if (mark === text && mark.startsWith(fence)) fence = undefined;
      return { number: at + 1, text: isHidden ? "" : text };
    });
}

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: " ", vert: "|" };
const unescaped = (text: string): string =>
  text.replace(/&(?:#(\d{1,5})|(\w+));/g, (whole, code?: string, name?: string) =>
    code ? String.fromCodePoint(Number(code)) : Object.hasOwn(ENTITIES, name!) ? ENTITIES[name!]! : whole,
  );

function piecesIn(token: Token): Piece[] {
  const inner = "tokens" in token && token.tokens ? token.tokens.flatMap(piecesIn) : undefined;
  if (token.type === "codespan") return [{ kind: "code", text: token.text as string }];
  if (token.type === "link" || token.type === "image")
    return [...(inner ?? []), { kind: "link", text: token.href as string }];
  if (token.type === "html")
    return [{ kind: "text", text: /^<\/?(?:br|li|p|ul|ol)\b/i.test(token.raw) ? "\n" : token.raw }];
  // In `__tests__/a.test.ts` the underscores are no emphasis.
  if (inner && token.raw.startsWith("_") && inner.every(({ kind }) => kind === "text"))
    return [{ kind: "text", text: token.raw }];
  return inner ?? [{ kind: "text", text: unescaped("text" in token ? (token.text as string) : token.raw) }];
}

export function piecesOf(text: string): Piece[] {
  const definition = /^\[[^\]^]+\]:\s*<?([^\s>]+)/.exec(text)?.[1];
  if (definition) return [{ kind: "link", text: definition }];
  const pieces: Piece[] = [];
  for (const piece of Lexer.lexInline(
    text.replace(/<code>(.*?)<\/code>/gi, (_all, code: string) => `\`\` ${unescaped(code)} \`\``),
  ).flatMap(piecesIn)) {
    if (piece.kind === "text" && pieces.at(-1)?.kind === "text") pieces.at(-1)!.text += piece.text;
    else pieces.push(piece);
  }
  return pieces;
}

/** What a reader sees of some Markdown. */
export const plainText = (text: string): string =>
  piecesOf(text)
    .flatMap((piece) => (piece.kind === "link" ? [] : piece.text))
    .join("")
    .trim();
