/** The values that a SQL text stores in a column or compares with one, read from its tokens. It never fails. */

/** A literal, a quoted name, a parameter, a word or a mark. */
const TOKEN = /'[^'\\]*(?:(?:''|\\[^])[^'\\]*)*'|"[^"]*"|`[^`]*`|\$\d+|\w+|[?(),=]/g;
const STATEMENT = /^\s*(?:select|insert|replace|update|delete|with|merge|create|alter|begin|set)\s/i;

export const isSql = (text: string): boolean => STATEMENT.test(text);

const unquoted = (name: string): string => name.replace(/^["`]|["`]$/g, "");

/** Each literal and parameter that has a name, with that name. */
export function* namedValuesIn(text: string, parameters: readonly unknown[]): Generator<[string, unknown]> {
  const tokens: string[] = text.match(TOKEN) ?? [];
  const nameAt = (at: number): string => unquoted(tokens[at] ?? "");
  /** Those of the list before `VALUES`, and the place in the row that is being read. */
  let columns: string[] = [];
  let [column, depth, marks] = [0, 0, 0];
  for (const [at, token] of tokens.entries()) {
    const before = nameAt(at - 1);
    if (token === "(" && depth++ === 0) column = 0;
    else if (token === ")") depth--;
    else if (token === "," && depth === 1) column++;
    else if (/^values?$/i.test(token) && before === ")") {
      const list = tokens.slice(tokens.lastIndexOf("(", at) + 1, at - 1).filter((each) => each !== ",");
      [columns, depth] = [list.map(unquoted), 0];
    } else if (/^['$?]/.test(token)) {
      const value =
        token[0] === "'" ? token.slice(1, -1) : parameters[token === "?" ? marks++ : Number(token.slice(1)) - 1];
      if (before === "=") yield [nameAt(at - 2), value];
      else if (/^password$/i.test(before) || /^identified by$/i.test(`${nameAt(at - 2)} ${before}`))
        yield ["password", value];
      else if (depth > 0 && column < columns.length) yield [columns[column]!, value];
    } else if (depth === 0 && /^\w/.test(token)) columns = [];
  }
}
