/** The lines of a `.http` file, as VS Code's REST Client and JetBrains' HTTP Client write them. No variable is filled in. */
import type { Source } from "#formats";

export interface Text {
  text: string;
  line: number;
}

/** One request as it is written. */
export interface Block {
  name: Text | undefined;
  usesJar: boolean;
  method: string;
  url: Text;
  headers: (Text & { name: string })[];
  body: Text[];
  /** JetBrains' scripts: inline, or as the path of a file. */
  scripts: (Text & { when: "before" | "after"; isPath: boolean })[];
}

export interface Syntax {
  blocks: Block[];
  variables: (Text & { name: string })[];
}

const SEPARATOR = /^\s*###/;
const COMMENT = /^\s*(?:#|\/\/)/;
const NAME = /^\s*(?:#+|\/\/+)\s*@name(?:\s*=\s*|\s+)(\S.*?)\s*$/i;
const NO_JAR = /^\s*(?:#+|\/\/+)\s*@no-cookie-jar\b/i;
const VARIABLE = /^\s*@([^\s=]+)\s*=(.*)$/;
const METHODS =
  "GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|QUERY|SEARCH|PURGE|REPORT|COPY|MOVE|LOCK|UNLOCK|MKCOL|PROPFIND|PROPPATCH|GRAPHQL";
const REQUEST_LINE = new RegExp(String.raw`^(?:(${METHODS})\s+(\S.*)|((?:https?://|/|\{\{).*))$`, "i");
const HEADER = /^\s*([\w!#$%&'*+.^`|~-]+)\s*:(.*)$/;
const SCRIPT = /^\s*([<>])\s*\{%(.*)$/;
const SCRIPT_FILE = /^([<>])\s+(\S.*\.m?js)\s*$/;
/** Where JetBrains saves a response, or has saved one. */
const SAVED_RESPONSE = /^(?:>>!?|<>)\s/;

const isBlank = ({ text }: Text): boolean => text.trim() === "";

export function parse(source: Source): Syntax {
  const sections: Text[][] = [[]];
  // Not `source.lines()`, which leaves out the empty line before a body.
  for (const [at, text] of [...source.pieces()]
    .join("")
    .split(/\n\ufeff?/)
    .entries()) {
    if (SEPARATOR.test(text)) sections.push([]);
    // `### @name login` both separates and names.
    if (!SEPARATOR.test(text) || NAME.test(text)) sections.at(-1)!.push({ text, line: at + 1 });
  }
  const variables: Syntax["variables"] = [];
  return { blocks: sections.flatMap((lines) => new Section(source, lines, variables).block() ?? []), variables };
}

/** The lines between two `###`. */
class Section {
  #at = 0;
  readonly #scripts: Block["scripts"] = [];

  constructor(
    private readonly source: Source,
    private readonly lines: Text[],
    private readonly variables: Syntax["variables"],
  ) {}

  get #next(): Text | undefined {
    return this.lines[this.#at];
  }

  block(): Block | undefined {
    let name: Text | undefined;
    let usesJar = true;
    for (; this.#next; this.#at++) {
      const { text, line } = this.#next;
      const named = NAME.exec(text);
      if (named) name = { text: named[1]!, line };
      else if (NO_JAR.test(text)) usesJar = false;
      else if (!this.#aside(this.#next) && !this.#script("<")) break;
    }
    if (!this.#next && name) throw this.source.bad(name.line, `no request follows the name "${name.text}"`);
    if (!this.#next) return undefined;
    const requestLine = this.#requestLine();
    return { name, usesJar, ...requestLine, headers: this.#headers(), body: this.#body(), scripts: this.#scripts };
  }

  /** Whether a line is no part of a request. If it defines a variable, that is kept. */
  #aside(each: Text): boolean {
    const [, name, value] = VARIABLE.exec(each.text) ?? [];
    if (name) this.variables.push({ name, text: value!.trim(), line: each.line });
    return name !== undefined || isBlank(each) || COMMENT.test(each.text);
  }

  #requestLine(): Pick<Block, "method" | "url"> {
    const { text, line } = this.#next!;
    const [, method = "GET", afterMethod, alone] = REQUEST_LINE.exec(text.trim()) ?? [];
    let url = afterMethod ?? alone;
    if (url === undefined) throw this.source.bad(line, "expected a request, such as POST http://localhost:3000/orders");
    for (this.#at++; this.#next && /^(?:\s*[?&]|\s+\/|\s*(?:#|\/\/))/.test(this.#next.text); this.#at++) {
      if (!COMMENT.test(this.#next.text)) url += this.#next.text.trim();
    }
    return {
      method: method.toUpperCase(),
      url: { text: url.replace(/\sHTTP\/[\d.]+(?: \(.*\))?$/i, "").trim(), line },
    };
  }

  #headers(): Block["headers"] {
    const headers: Block["headers"] = [];
    for (; this.#next && !isBlank(this.#next) && !/^(?:>|<>)/.test(this.#next.text); this.#at++) {
      const { text, line } = this.#next;
      if (this.#aside(this.#next)) continue;
      const [, name, value] = HEADER.exec(text) ?? [];
      this.#refuseSecondRequest(this.#next);
      if (!name)
        throw this.source.bad(line, "expected a header, such as Accept: text/plain, or an empty line before the body");
      headers.push({ name, text: value!.trim(), line });
    }
    return headers;
  }

  #body(): Text[] {
    const body: Text[] = [];
    for (; this.#next; this.#at++) {
      this.#refuseSecondRequest(this.#next);
      const { text } = this.#next;
      if (!this.#script(">") && !SAVED_RESPONSE.test(text) && !COMMENT.test(text)) body.push(this.#next);
    }
    while (body.length > 0 && this.#aside(body.at(-1)!)) body.pop();
    while (body.length > 0 && isBlank(body[0]!)) body.shift();
    return body;
  }

  /** Sent as a part of the body before it, a request would never be probed. */
  #refuseSecondRequest({ text, line }: Text): void {
    if (/^(?:GET|POST|PUT|PATCH|DELETE) +(?:https?:\/\/|\{\{|\/)\S*(?: HTTP\/[\d.]+)?\s*$/.test(text)) {
      throw this.source.bad(line, "a line with ### must come between two requests");
    }
  }

  /** Takes a script that starts here, and stops at its last line. */
  #script(mark: "<" | ">"): boolean {
    const { text, line } = this.#next!;
    const file = SCRIPT_FILE.exec(text);
    const start = file ?? SCRIPT.exec(text);
    if (start?.[1] !== mark) return false;
    const parts = [start[2]!];
    while (!file && !parts.at(-1)!.includes("%}")) {
      if (++this.#at === this.lines.length) throw this.source.bad(line, "this script has no %} at its end");
      parts.push(this.#next!.text);
    }
    const script = parts.join("\n");
    const when = mark === "<" ? "before" : "after";
    this.#scripts.push({ text: file ? script : script.slice(0, script.lastIndexOf("%}")), line, when, isPath: !!file });
    return true;
  }
}
