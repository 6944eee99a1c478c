import { type Event, type Run, VALUE_FIELDS } from "../events.js";
import { type RawHeaders, SECRET_HEADERS } from "../http.js";
import { rewriteEvent } from "../rewrite.js";
import { asLatin1, Substitutions } from "../substitutions.js";
import { encode } from "../value/codec.js";
import { snapshot, type SnapshotOptions } from "../value/snapshot.js";
import { decodedMessage, inflated } from "./compressed.js";
import { Environment } from "./environment.js";
import { Finder, MIN_LENGTH } from "./finder.js";
import { formsOf } from "./forms.js";
import { isPlainWord, wordsOf } from "./names.js";
import { holdsSecret, placeholderFor } from "./placeholders.js";

type Secret = string | Uint8Array;

/**
 * The secrets of one run: those that its scenario names, and those that are found in its events. Equal secrets get
 * equal placeholders, numbered in the order in which they were learnt.
 */
export class Secrets {
  /** The run's drawn input. A receipt keeps it for the replay, so no text in it is worth hiding elsewhere. */
  input: unknown;
  /** With one, the environment's credentials are secrets too. Runs that have the same owner share one reading of it. */
  environmentOwner: object | undefined;
  /** By the secret's bytes, as Latin-1. These four are made when first needed: most runs have no secret. */
  #placeholders: Map<string, string> | undefined;
  #all: Substitutions | undefined;
  #named: Substitutions | undefined;
  #revealed: Set<string> | undefined;
  #encodedInput: Buffer | undefined;
  #hasLearnt = false;

  readonly #finder = new Finder({
    isRevealed: (name) => this.#isRevealed(name),
    secret: (value, written) => this.#found(value, written),
    urlPassword: (before, password) => {
      if (holdsSecret(password) || this.#isDrawn(`${before}${password}@`)) return;
      const placeholder = this.#placeholder(password);
      this.#substitute(this.#all!, `${before}${password}@`, `${before}${placeholder}@`);
    },
    text: (text) => {
      const variables = this.environmentOwner && Environment.of(this.environmentOwner).foundIn(text);
      if (variables) for (const [name, secret] of variables) if (!this.#isRevealed(name)) this.#found(secret);
    },
  });

  /** `onLearn` hears that events which were redacted earlier may hold a secret. */
  constructor(private readonly onLearn?: () => void) {}

  get count(): number {
    return this.#placeholders?.size ?? 0;
  }

  /** Keeps a value out of every string and every run of bytes, names included. */
  add(secret: Secret): void {
    if (secret.length === 0) return;
    const placeholder = this.#placeholder(secret);
    for (const substitutions of [this.#all!, (this.#named ??= new Substitutions())]) {
      this.#spread(substitutions, secret, placeholder);
    }
    this.#announce();
  }

  /** From now on, what stands under this name is not taken for a secret. */
  reveal(name: string): void {
    (this.#revealed ??= new Set()).add(wordsOf(name));
  }

  /** Learns the credentials in a snapshot that is not itself recorded, such as a process's environment. */
  findIn(value: unknown): void {
    this.#finder.search(value);
    this.#announce();
  }

  /** Learns the credentials in an event. */
  findInEvent(event: Event): void {
    const finder = this.#finder;
    if (event.kind === "action" || event.kind === "call") {
      finder.search(event.input);
      finder.search(event.output);
      finder.search(event.error);
      if (SETS_FIELDS.has(event.name)) finder.search(fieldsOf(event.input));
      if (isHttp(event)) finder.search([decodedMessage(event.input), decodedMessage(event.output)]);
    } else finder.search(event.kind === "incident" ? [event.error, event.message] : event.value);
    if (event.ambient) finder.search(event.ambient);
    this.#announce();
  }

  /** Replaces the whole values of the secret headers, however short, and learns the credentials in all headers. */
  concealHeaders(headers: RawHeaders): RawHeaders {
    const concealed = headers.map(([name, value]): RawHeaders[number] => {
      const isSecret = SECRET_HEADERS.has(name.toLowerCase()) && value !== "" && !this.#isRevealed(name);
      return [name, isSecret ? this.#placeholder(value) : value];
    });
    this.findIn({ headers });
    return concealed;
  }

  /** The event with placeholders in the place of the secrets learnt so far. */
  redactEvent<E extends Event>(event: E): E {
    if (!this.#all) return event;
    const copy = rewriteEvent(event, this.#inValues(), this.#named ?? {});
    if (!isHttp(event)) return copy;
    for (const field of VALUE_FIELDS) {
      const decoded = decodedMessage(Reflect.get(event, field));
      const body = decoded?.partialBody ?? (decoded?.body as Buffer | undefined);
      if (body && this.#all.bytes(body as Buffer) !== body) Reflect.set(copy, field, this.conceal(decoded));
    }
    return copy;
  }

  /** A name or a drawn input, less the secrets that the scenario named. Those that were found leave it alone. */
  redact(value: unknown): unknown {
    return this.#named ? snapshot(value, this.#named) : value;
  }

  /** Any other value, less every secret learnt so far. */
  conceal(value: unknown): unknown {
    return this.#all ? snapshot(value, { ...this.#inValues(), maxBytes: Infinity }) : value;
  }

  #inValues(): SnapshotOptions {
    const all = this.#all!;
    return {
      text: all.text,
      // The password `password` must not take the field of that name with it.
      key: (key) => (isPlainWord(key) ? (this.#named?.text(key) ?? key) : all.text(key)),
      bytes(bytes) {
        const plain = inflated(bytes);
        const redacted = plain && all.bytes(plain);
        return redacted === plain ? all.bytes(bytes) : redacted!;
      },
    };
  }

  #isRevealed(name: string): boolean {
    return this.#revealed?.has(wordsOf(name)) ?? false;
  }

  #isDrawn(secret: Secret): boolean {
    if (this.input === undefined) return false;
    return (this.#encodedInput ??= Buffer.from(encode(this.input))).includes(Buffer.from(secret));
  }

  #found(secret: Secret, written?: string): void {
    if (holdsSecret(Buffer.from(secret)) || this.#isDrawn(secret)) return;
    const placeholder = this.#placeholder(secret);
    if (!this.#all!.has(secret)) this.#spread(this.#all!, secret, placeholder);
    if (written === undefined) return;
    this.#substitute(this.#all!, written, placeholder);
    // In a form, though not in a command, `+` is a space.
    if (written.includes("+")) this.#substitute(this.#all!, String(secret).replaceAll("+", " "), placeholder);
  }

  #spread(substitutions: Substitutions, secret: Secret, placeholder: string): void {
    // A placeholder stands for itself, so that the secret `1` does not rewrite `⟦secret 1⟧`.
    substitutions.add(placeholder, placeholder);
    // A live run's earlier events have already lost the earlier secrets, and this one may contain them.
    this.#substitute(substitutions, substitutions.bytes(Buffer.from(secret)), placeholder);
    for (const form of [secret, ...formsOf(secret)]) this.#substitute(substitutions, form, placeholder);
    // A process's output is recorded line by line.
    const lines = typeof secret === "string" && secret.includes("\n") ? secret.split(/\r?\n/) : [];
    lines.forEach((line, at) => {
      if (line.trim().length < MIN_LENGTH) return;
      const part = placeholder.replace("⟧", ` line ${at + 1}⟧`);
      substitutions.add(part, part);
      substitutions.add(line, part);
    });
  }

  #substitute(substitutions: Substitutions, form: Secret, placeholder: string): void {
    if (substitutions.has(form)) return;
    substitutions.add(form, placeholder);
    this.#hasLearnt = true;
  }

  #announce(): void {
    if (!this.#hasLearnt) return;
    this.#hasLearnt = false;
    this.onLearn?.();
  }

  #placeholder(secret: Secret): string {
    const key = asLatin1(secret);
    const known = (this.#placeholders ??= new Map<string, string>()).get(key);
    if (known) return known;
    const placeholder = placeholderFor(this.count + 1);
    this.#placeholders.set(key, placeholder);
    (this.#all ??= new Substitutions()).add(placeholder, placeholder);
    return placeholder;
  }
}

/** Redis's commands whose arguments after the first are names and values in turn. */
const SETS_FIELDS = new Set(["redis.hset", "redis.hsetnx", "redis.hmset", "redis.config"]);

const fieldsOf = (input: unknown): unknown =>
  Array.isArray(input) &&
  input.flatMap((value, at) => (at > 0 && at % 2 === 0 ? [{ name: input[at - 1], value }] : []));

const isHttp = (event: Event): boolean => event.kind === "action" && event.via === "http";

/** Takes the credentials out of an imported run, and out of the notes on it. */
export function concealImport(imported: { run: Run; notes: string[] }): void {
  const { run } = imported;
  const secrets = new Secrets();
  secrets.environmentOwner = run;
  for (const event of run.events) {
    for (const field of isHttp(event) ? ["input", "output"] : []) {
      const message = Reflect.get(event, field) as { headers: RawHeaders } | undefined;
      if (message) message.headers = secrets.concealHeaders(message.headers);
    }
    secrets.findInEvent(event);
  }
  // Only now are all the secrets known: a token may be printed long before it stands under a name.
  run.secrets = secrets.count;
  if (run.secrets === 0) return;
  run.events = run.events.map((event) => secrets.redactEvent(event));
  imported.notes = secrets.conceal(imported.notes) as string[];
}
