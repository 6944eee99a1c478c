/** Fills in the `{{variables}}` of a `.http` file, and leaves a hole for each part of a response. */
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { messageOf, onFile } from "#evidence";
import type { Source } from "#formats";
import { dynamicValue } from "./dynamic.js";
import { environmentOf } from "./environments.js";
import type { Block, Syntax, Text } from "./http-syntax.js";
import { standardPath, textAt } from "./json-path.js";
import { isReference, type Request, type Selector, shown, type Template } from "./request.js";
import { variablesSetBy } from "./scripts.js";

const PLACEHOLDER = /\{\{([^{}]+)\}\}/;
const REQUEST_VARIABLE = /^(.+?)\.(request|response)\.(body|headers)(?:\.(.+))?$/;
/** Variables that each name the next twice would fill any memory. */
const MOST_FILLINGS = 100_000;

export class Variables {
  /** Those that were used, by name. */
  readonly used = new Map<string, string>();
  readonly #folder: string;
  readonly #fromScripts = new Map<string, Template | { unreadableAt: number }>();
  readonly #filling = new Set<string>();
  #environment: ReturnType<typeof environmentOf> | undefined;
  #fillings = 0;

  /** `earlier` grows as the file is read. */
  constructor(
    private readonly source: Source,
    private readonly syntax: Syntax,
    private readonly earlier: Request[],
    environment: string | undefined,
  ) {
    this.#folder = dirname(source.path);
    if (environment !== undefined) this.#environment = environmentOf(this.#folder, environment);
  }

  fill({ text, line }: Text): Template {
    if (/\{\{\s*[\w$]/.test(text.split(PLACEHOLDER).join(" ")))
      throw this.source.bad(line, "this {{ has no }} after it");
    return text.split(PLACEHOLDER).flatMap((part, at) => (at % 2 === 0 ? [part] : this.#valueOf(part.trim(), line)));
  }

  /** The bytes of a file that a line names. */
  file({ text, line }: Text): Buffer {
    const path = resolve(this.#folder, shown(this.fill({ text, line })));
    try {
      return onFile(path, () => readFileSync(path));
    } catch (error) {
      throw this.source.bad(line, messageOf(error));
    }
  }

  /** Takes in what the scripts of the request that is being read set, before it is sent or after its response. */
  readScripts({ scripts }: Block, when: "before" | "after"): void {
    for (const script of scripts.filter((each) => each.when === when)) {
      const { line } = script;
      for (const [label, value] of variablesSetBy(script.isPath ? String(this.file(script)) : script.text)) {
        const isReadable = typeof value === "string" || (value !== undefined && when === "after");
        if (!isReadable) this.#fromScripts.set(label, { unreadableAt: line });
        else if (typeof value === "string") this.#fromScripts.set(label, [value]);
        else
          this.#fromScripts.set(label, [
            { request: this.earlier.length, selector: this.#checked(value!, line), label },
          ]);
      }
    }
  }

  #valueOf(name: string, line: number): Template {
    const bad = (cause: string): Error => this.source.bad(line, cause);
    if (++this.#fillings > MOST_FILLINGS) throw bad(`the file uses variables more than ${MOST_FILLINGS} times`);
    if (name.startsWith("%")) {
      const parts = this.#valueOf(name.slice(1), line);
      return parts.map((part) => (isReference(part) ? { ...part, escape: "url" } : encodeURIComponent(String(part))));
    }
    if (name.startsWith("$") && !name.startsWith("$shared ")) {
      // A variable that is defined as `{{$guid}}` has one value, wherever it is used.
      const seed = [...this.#filling].at(-1) ?? `${this.earlier.length} ${this.#fillings}`;
      const value = dynamicValue(name, `${seed} ${name}`, this.#folder);
      if (value === undefined) throw bad(`{{${name}}} is unknown, or has no value`);
      this.used.set(name.split(/[ .]/).at(-1)!, value);
      return [value];
    }
    const reference = REQUEST_VARIABLE.exec(name);
    if (reference) return this.#partOf(reference, line);
    const scripted = this.#fromScripts.get(name);
    if (Array.isArray(scripted)) return scripted;
    if (scripted) {
      throw bad(
        `{{${name}}} is worked out by the script at line ${scripted.unreadableAt}, and scripts are not run: set it to a constant, or to a part of the response such as response.body.id`,
      );
    }
    if (this.#filling.has(name)) throw bad(`the variable {{${name}}} is defined by itself`);
    this.#filling.add(name);
    const value = this.fill(this.#definitionOf(name, line));
    this.#filling.delete(name);
    if (!value.some(isReference)) this.used.set(name, shown(value));
    return value;
  }

  /** The last one above the request that is being read, or else the first one below, or else the environment's. */
  #definitionOf(name: string, line: number): Text {
    const here = this.syntax.blocks[this.earlier.length]!.url.line;
    const all = this.syntax.variables.filter((each) => each.name === name);
    const defined = all.findLast((each) => each.line < here) ?? all[0];
    if (defined) return defined;
    const { variables, names } = (this.#environment ??= environmentOf(this.#folder, undefined));
    if (variables.has(name)) return { text: variables.get(name)!, line };
    const remedy =
      names.length > 0 ? `choose an environment with --env: ${names.join(", ")}` : `add a line such as @${name} = …`;
    throw this.source.bad(line, `the variable {{${name}}} is not defined: ${remedy}`);
  }

  #partOf([whole, name, side, part, path = "*"]: RegExpExecArray, line: number): Template {
    const bad = (cause: string): Error => this.source.bad(line, `{{${whole}}} ${cause}`);
    const named = this.syntax.blocks.map((block) => block.name?.text);
    const request = named.slice(0, this.earlier.length).lastIndexOf(name);
    if (request < 0)
      throw bad(
        named.includes(name)
          ? `refers to "${name}", which is not sent before it`
          : `refers to no request: none has "# @name ${name}"`,
      );
    if (part === "headers" && path === "*") throw bad("names no header");
    if (path.startsWith("/")) throw bad("is an XPath, and only JSONPath is read");
    const selector = this.#checked(
      part === "headers" ? { in: "header", name: path } : path === "*" ? { in: "body" } : { in: "json", path },
      line,
    );
    if (side === "response") return [{ request, selector, label: whole }];

    const { headers, body } = this.earlier[request]!;
    if (selector.in === "body") return body;
    const sent = selector.in === "json" ? textAt(shown(body), selector.path) : undefined;
    const holes = body.filter(isReference);
    const value =
      sent === undefined
        ? headers.find(([key]) => key.toLowerCase() === path.toLowerCase())?.[1]
        : [holes.find((hole) => sent === shown([hole])) ?? sent];
    if (!value) throw bad(`is not in the request "${name}"`);
    return value;
  }

  #checked(selector: Selector, line: number): Selector {
    if (selector.in !== "json") return selector;
    try {
      return { in: "json", path: standardPath(selector.path) };
    } catch {
      throw this.source.bad(line, `${selector.path} is not a JSONPath, such as $.items[0].id`);
    }
  }
}
