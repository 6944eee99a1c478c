import { query } from "jsonpath-rfc9535";

/** Editors also take `id` for `$.id`, `$.[0]` for `$[0]`, and `$.access-token`. Throws if it is no JSONPath. */
export function standardPath(path: string): string {
  const rooted = path.startsWith("$") ? path : `$.${path}`;
  const standard = rooted
    .replace(/(?<!\.)\.\[/g, "[")
    .replace(
      /('[^']*'|"[^"]*")|(?<![.\d])\.(\d+)\b|(?<!\.)\.([\w$@]+(?:-[\w$@]+)+)/g,
      (_, quoted, index, name) => quoted ?? (index ? `[${index}]` : `['${name}']`),
    );
  query(null, standard);
  return standard;
}

/** The first value at a path, as text. */
export function textAt(json: string, path: string): string | undefined {
  const [value] = query(parsedJson(json) as null, path);
  return value === undefined || typeof value === "string" ? value : JSON.stringify(value);
}

/** `undefined` if the text is not JSON. An integer too long for a number becomes its digits. */
export function parsedJson(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    if (!/\d{16}/.test(text)) return value;
    return JSON.parse(
      text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (token) =>
        /^-?\d{16,}$/.test(token) ? `"${token}"` : token,
      ),
    );
  } catch {
    return undefined;
  }
}
