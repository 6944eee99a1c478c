export type Fields = Partial<Record<string, unknown>>;

export const isObject = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** An object's fields, and none for any other value, so that a path can be followed without a check at each step. */
export const fields = (value: unknown): Fields => (isObject(value) ? value : {});

/** The object that the text spells, if it spells one. A byte order mark counts as white space. */
export function parseObject(text: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(text.trim());
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The most characters kept of one message from a provider. */
export const MESSAGE_LIMIT = 64 * 2 ** 20;

/** The objects in a stream of JSON lines. Any other line, or one past the limit, is passed over. */
export async function* jsonLines(chunks: AsyncIterable<string>): AsyncGenerator<Fields> {
  let line = "";
  for await (const chunk of chunks) {
    for (const [index, piece] of chunk.split("\n").entries()) {
      if (index > 0) {
        yield* objectIn(line);
        line = "";
      }
      if (line.length <= MESSAGE_LIMIT) line += piece;
    }
  }
  yield* objectIn(line);
}

function objectIn(line: string): Fields[] {
  const object = line.length <= MESSAGE_LIMIT && parseObject(line);
  return object ? [object] : [];
}
