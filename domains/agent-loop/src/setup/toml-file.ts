/** A TOML file that is changed in place, so that its comments, order and layout stay as they are. */
import { existsSync, readFileSync } from "node:fs";
import { BadInput, onFile } from "inquest/judge";
import { type AST, getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser";

type Key = (string | number)[];

interface Pair {
  key: Key;
  node: AST.TOMLKeyValue;
}

const BOM = "\ufeff";

const keyOf = ({ keys }: AST.TOMLKey): Key => keys.map((part) => ("name" in part ? part.name : part.value));
const startsWith = (key: Key, start: Key): boolean => start.every((part, at) => key[at] === part);
const isSame = (key: Key, other: Key): boolean => key.length === other.length && startsWith(key, other);

/** The value at a key below another, if there is one. */
export const valueAt = (value: unknown, ...key: Key): unknown =>
  key.reduce((table, part) => (table as Record<string | number, unknown> | undefined)?.[part], value);

/** A missing file reads as an empty one. The keys that are written must be bare ones. */
export class TomlFile {
  readonly #bom: string;
  readonly #eol: string;
  #text: string;
  #tree: AST.TOMLProgram;

  constructor(readonly path: string) {
    const text = existsSync(path)
      ? onFile(path, () => new TextDecoder("utf-8", UNALTERED).decode(readFileSync(path)))
      : "";
    this.#bom = text.startsWith(BOM) ? BOM : "";
    this.#eol = text.includes("\r\n") ? "\r\n" : "\n";
    this.#text = text.slice(this.#bom.length);
    this.#tree = this.#parse();
  }

  get text(): string {
    return this.#bom + this.#text;
  }

  get value(): unknown {
    return getStaticTOMLValue(this.#tree);
  }

  /** Gives the key this value, which is TOML text. */
  set(key: Key, value: string): void {
    const pair = this.#pairs().find((each) => isSame(each.key, key));
    if (pair) return this.#replace(pair.node.value.range, value);
    if (this.#addToInlineTable(key, value)) return;

    const parent = key.slice(0, -1);
    const table = this.#tables().find(({ resolvedKey }) => isSame(resolvedKey, parent));
    if (table) return this.#addLineAfter(table, `${key.at(-1)} = ${value}`);
    // A table that dotted keys define may not have a header too.
    const dotted = this.#pairs().find(
      ({ key: other, node }) => startsWith(other, parent) && depthOf(node) < parent.length,
    );
    if (dotted) this.#addLineAfter(dotted.node, `${key.slice(depthOf(dotted.node)).join(".")} = ${value}`);
    else this.#addAtEnd([`[${parent.join(".")}]`, `${key.at(-1)} = ${value}`]);
  }

  /** Adds a table of these `name = value` lines to the end of the array at the key. */
  push(key: Key, lines: string[]): void {
    const inline = `{ ${lines.join(", ")} }`;
    const array = this.#pairs().find((each) => isSame(each.key, key))?.node.value;
    if (array?.type === "TOMLArray") this.#addInside(array, array.elements, inline);
    else if (!this.#addToInlineTable(key, `[${inline}]`)) this.#addAtEnd([`[[${key.join(".")}]]`, ...lines]);
  }

  #addToInlineTable(key: Key, value: string): boolean {
    const pair = this.#pairs().findLast((each) => startsWith(key, each.key));
    const table = pair?.node.value;
    if (table?.type !== "TOMLInlineTable") return false;
    this.#addInside(table, table.body, `${key.slice(pair!.key.length).join(".")} = ${value}`);
    return true;
  }

  #addInside(list: AST.TOMLNode, members: AST.TOMLNode[], member: string): void {
    const at = members.at(-1)?.range[1] ?? list.range[0] + 1;
    this.#replace([at, at], members.length > 0 ? `, ${member}` : member);
  }

  #addLineAfter(node: AST.TOMLNode, line: string): void {
    const at = node.range[1] + this.#text.slice(node.range[1]).search(/\r?\n|$/);
    this.#replace([at, at], this.#eol + line);
  }

  #addAtEnd(lines: string[]): void {
    const gap = this.#text === "" ? [] : this.#text.endsWith("\n") ? [""] : ["", ""];
    this.#replace([this.#text.length, this.#text.length], [...gap, ...lines, ""].join(this.#eol));
  }

  #replace([from, to]: [number, number], text: string): void {
    this.#text = this.#text.slice(0, from) + text + this.#text.slice(to);
    this.#tree = this.#parse();
  }

  #tables(): AST.TOMLTable[] {
    return this.#tree.body[0].body.filter((node) => node.type === "TOMLTable");
  }

  /** Every `key = value`, each before those inside it. */
  #pairs(): Pair[] {
    const inValue = (value: AST.TOMLContentNode, key: Key): Pair[] => {
      if (value.type === "TOMLArray") return value.elements.flatMap((each, at) => inValue(each, [...key, at]));
      return value.type === "TOMLInlineTable" ? value.body.flatMap((each) => from(each, key)) : [];
    };
    const from = (node: AST.TOMLKeyValue, parent: Key): Pair[] => {
      const key = [...parent, ...keyOf(node.key)];
      return [{ key, node }, ...inValue(node.value, key)];
    };
    return this.#tree.body[0].body.flatMap((node) =>
      node.type === "TOMLTable" ? node.body.flatMap((each) => from(each, node.resolvedKey)) : from(node, []),
    );
  }

  #parse(): AST.TOMLProgram {
    try {
      return parseTOML(this.#text, { tomlVersion: "1.1" });
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      throw new BadInput(`${this.path}:${error.lineNumber}: ${error.message}`);
    }
  }
}

const UNALTERED = { fatal: true, ignoreBOM: true };

/** How many parts the key of the header above a pair has. */
const depthOf = ({ parent }: AST.TOMLKeyValue): number => (parent.type === "TOMLTable" ? parent.resolvedKey.length : 0);
