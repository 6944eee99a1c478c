/** What a SQL text touches, read from its tokens. It is a hint, so it needs no grammar and never fails. */
import type { Access } from "./protocol.js";

export type Dialect = "postgres" | "mysql";

export interface Statement {
  /** The first keyword, in capitals. */
  verb: string;
  /** The verb and the tables: `UPDATE orders`. */
  subject: string;
  access: Access[];
  /** Whether it only sets up its own session, or asks about the server, as clients do on a new connection. */
  isChatter: boolean;
  /** How many statements it has. */
  count: number;
  /** Whether it can commit a part of its work, and then fail. */
  mayCommitPart: boolean;
  /** Whether it writes by what a query inside it has read, as `INSERT … WHERE NOT EXISTS (SELECT …)` does. */
  readsToWrite: boolean;
  /** Its bare words, in capitals. */
  words: ReadonlySet<string>;
}

const COMMENT = String.raw`--[^\n]*|/\*[^]*?(?:\*/|$)`;
const WORD = String.raw`([\p{L}_][\p{L}\p{N}_$]*)`;
const escaped = (quote: string): string => String.raw`${quote}[^${quote}\\]*(?:\\[^][^${quote}\\]*)*${quote}?`;
/** The groups are a quoted name, a word and a mark. Comments and literals are in none. */
const TOKEN = {
  postgres: new RegExp(
    String.raw`${COMMENT}|[eE]${escaped("'")}|'[^']*'?|"([^"]*)"?|${WORD}|([(),.;])|(\$(?:[\p{L}_]\w*)?\$)[^]*?(?:\4|$)|\d\w*`,
    "gu",
  ),
  mysql: new RegExp(
    String.raw`${COMMENT}|#[^\n]*|${escaped("'")}|${escaped('"')}|\x60([^\x60]*)\x60?|${WORD}|([(),.;])|\d\w*`,
    "gu",
  ),
};

const setOf = (words: string): Set<string> => new Set(words.split(" "));
const BEFORE_TABLE = setOf("FROM JOIN INTO UPDATE TABLE TRUNCATE USING COPY LOCK TABLES");
const MODIFIERS = setOf("ONLY IF NOT EXISTS TABLE TABLES IGNORE LOW_PRIORITY LATERAL");
const NO_TABLE = setOf("SET SELECT STDIN OF SKIP NOWAIT IN");
/** `UPDATE` names no table in `FOR UPDATE`, `DO UPDATE`, `KEY UPDATE` and `ON UPDATE`; nor `FROM` in `DISTINCT FROM`. */
const NOT_A_CLAUSE = setOf("FOR DO KEY ON DISTINCT");
const FROM_IN_ARGUMENTS = setOf("EXTRACT SUBSTRING TRIM OVERLAY");
const READS = setOf("SELECT WITH VALUES TABLE SHOW EXPLAIN DESCRIBE");
const CHANGES = ["INSERT", "UPDATE", "DELETE"];
const CONTROLS = setOf("BEGIN START COMMIT END ROLLBACK ABORT SAVEPOINT RELEASE SET");
const SESSION_VERBS = setOf("SET SHOW USE RESET");
/** `SHOW TABLES` and `SET GLOBAL` reach beyond the session. */
const SHARED = setOf(
  "GLOBAL PERSIST PASSWORD SELECT CONSTRAINTS TABLE TABLES COLUMNS INDEX INDEXES KEYS DATABASES CREATE",
);
const TYPE_CATALOGUES = setOf("pg_type pg_range");
const SERVER_FACTS = setOf("VERSION CURRENT_SCHEMA CURRENT_DATABASE DATABASE");
const FACT_WORDS = setOf("SELECT AS FROM");

interface Token {
  /** A bare word in capitals, or a mark. A quoted name has none. */
  key: string;
  name: string | undefined;
}

function statementsOf(text: string, dialect: Dialect): Token[][] {
  const statements: Token[][] = [[]];
  for (const [, quoted, word, mark] of text.matchAll(TOKEN[dialect])) {
    const name = quoted ?? word?.toLowerCase();
    if (mark === ";") statements.push([]);
    else if (name !== undefined || mark) statements.at(-1)!.push({ key: mark ?? word?.toUpperCase() ?? "", name });
  }
  return statements.filter((tokens) => tokens.length > 0);
}

const verbOf = (tokens: Token[]): string => tokens.find(({ name }) => name)?.key ?? "";

/** The tables of the list that starts here, less their schemas. */
function tablesAt(tokens: Token[], at: number, mayBeFunction: boolean): string[] {
  const tables: string[] = [];
  for (; ; at++) {
    while (MODIFIERS.has(tokens[at]?.key ?? "")) at++;
    while (tokens[at + 1]?.key === ".") at += 2;
    const { key = "", name } = tokens[at] ?? {};
    if (name === undefined || NO_TABLE.has(key) || (mayBeFunction && tokens[at + 1]?.key === "(")) return tables;
    tables.push(name);
    if (tokens[++at]?.key === "AS") at++;
    if (tokens[at]?.name !== undefined) at++;
    if (tokens[at]?.key !== ",") return tables;
  }
}

/** Adds each table that one statement names, and whether it writes or locks it. */
function addTables(tokens: Token[], tables: Map<string, boolean>): void {
  const verb = verbOf(tokens);
  const locks = tokens.some(
    ({ key }, at) => key === "FOR" && /^(?:UPDATE|SHARE|NO|KEY)$/.test(tokens[at + 1]?.key ?? ""),
  );
  const common = new Set(
    tokens.filter((_, at) => tokens[at + 1]?.key === "AS" && tokens[at + 2]?.key === "(").map(({ name }) => name),
  );
  const callers: string[] = [];
  for (const [at, { key }] of tokens.entries()) {
    const before = tokens[at - 1]?.key ?? "";
    if (key === "(") callers.push(before);
    if (key === ")") callers.pop();
    if (!BEFORE_TABLE.has(key) || NOT_A_CLAUSE.has(before) || FROM_IN_ARGUMENTS.has(callers.at(-1) ?? "")) continue;
    const isSource = key === "FROM" ? before !== "DELETE" : key === "JOIN" || key === "USING";
    const writes = locks || !(isSource || (key === "TABLE" && READS.has(verb)));
    for (const table of tablesAt(tokens, at + 1, isSource)) {
      if (verb !== "WITH" || !common.has(table)) tables.set(table, writes || tables.get(table) === true);
    }
  }
}

function isChatter(tokens: Token[]): boolean {
  const verb = verbOf(tokens);
  if (SESSION_VERBS.has(verb)) return !tokens.some(({ key }) => SHARED.has(key));
  if (!READS.has(verb)) return false;
  const tables = new Map<string, boolean>();
  addTables(tokens, tables);
  if (tables.size > 0) return [...tables].every(([table, writes]) => !writes && TYPE_CATALOGUES.has(table));
  const named = tokens.filter(({ key, name }, at) => name && !FACT_WORDS.has(key) && tokens[at - 1]?.key !== "AS");
  return named.length > 0 && named.every(({ key }) => SERVER_FACTS.has(key));
}

/** Every run sends the same few texts. A longer one has its data in it, and is seldom sent twice. */
const KEPT = { texts: 1000, length: 5000 };
const kept = { postgres: new Map<string, Statement>(), mysql: new Map<string, Statement>() };

/** Reads a text of one statement or several. One that may do anything, such as a `CALL`, writes the table `*`. */
export function readSql(text: string, dialect: Dialect): Statement {
  if (text.length > KEPT.length) return readAnew(text, dialect);
  const known = kept[dialect];
  if (known.size >= KEPT.texts) known.clear();
  return known.get(text) ?? known.set(text, readAnew(text, dialect)).get(text)!;
}

function readAnew(text: string, dialect: Dialect): Statement {
  const statements = statementsOf(text, dialect);
  const tables = new Map<string, boolean>();
  for (const tokens of statements) addTables(tokens, tables);
  const verb = verbOf(statements[0] ?? []);
  // A worker's or a run's number in a name must not change a step's name.
  const subject = [verb, ...[...tables.keys()].slice(0, 2)].join(" ").replaceAll(/\d+/g, "#");
  const mayAct = (tokens: Token[]): boolean =>
    READS.has(verbOf(tokens)) ? tokens.some(({ key }) => key === "(") : !CONTROLS.has(verbOf(tokens));
  const words = new Set(statements.flatMap((tokens) => tokens.map(({ key }) => key)));
  if (tables.size === 0 && statements.some(mayAct)) tables.set("*", true);
  return {
    verb,
    subject,
    access: [...tables].map(([table, writes]) => ({ resource: `${dialect}:${table}`, writes })),
    isChatter: statements.every(isChatter),
    count: statements.length,
    mayCommitPart: words.has("CONCURRENTLY") || statements.some((tokens) => ["CALL", "DO"].includes(verbOf(tokens))),
    readsToWrite:
      words.has("MERGE") || (words.has("SELECT") && CHANGES.some((word) => words.has(word)) && verb !== "SELECT"),
    words,
  };
}

const ENDS = setOf("COMMIT END ROLLBACK ABORT");

/** Follows one connection's statements, since the end of a transaction touches all that the transaction wrote. */
export class Transaction {
  #written: Map<string, Access> | undefined;

  accessOf({ verb, access, words }: Statement): Access[] {
    if (ENDS.has(verb)) {
      const written = [...(this.#written?.values() ?? [])];
      if (!words.has("TO")) this.#written = undefined;
      return written;
    }
    if (verb === "BEGIN" || verb === "START") this.#written = new Map();
    for (const each of access) if (each.writes) this.#written?.set(each.resource, each);
    return access;
  }
}

/** A row by its columns' names. Of columns that share a name, the later are `name#2` and so on. */
export function namedRow(names: readonly string[], row: readonly unknown[]): Record<string, unknown> {
  const named = new Map<string, unknown>();
  for (const [at, value] of row.entries()) {
    const name = names[at] ?? String(at);
    named.set(named.has(name) ? `${name}#${at + 1}` : name, value);
  }
  return Object.fromEntries(named);
}
