/** Characters at the start of a phrase by which it is looked up. Three bytes make a small integer. */
const HEAD_LENGTH = 3;

/** Replaces phrases in one pass, the longest at each place. Its cost does not grow with the number of phrases. */
class Phrases {
  readonly #replacements = new Map<string, string>();
  /** By their head, the lengths of the phrases, longest first. */
  readonly #lengths = new Map<number, number[]>();
  readonly #firstBytes = new Uint8Array(256);
  #headLength = HEAD_LENGTH;

  add(phrase: string, replacement: string): void {
    if (phrase === "" || this.#replacements.has(phrase)) return;
    this.#replacements.set(phrase, replacement);
    if (phrase.length >= this.#headLength) return this.#index(phrase);
    this.#headLength = phrase.length;
    this.#lengths.clear();
    for (const each of this.#replacements.keys()) this.#index(each);
  }

  has(phrase: string): boolean {
    return this.#replacements.has(phrase);
  }

  replaceIn(text: string): string {
    let result = "";
    let done = 0;
    for (let at = 0; at <= text.length - this.#headLength; at++) {
      if (this.#firstBytes[text.charCodeAt(at) & 0xff] === 0) continue;
      const phrase = this.#phraseAt(text, at);
      if (phrase === undefined) continue;
      result += text.slice(done, at) + this.#replacements.get(phrase)!;
      done = at + phrase.length;
      at = done - 1;
    }
    return done === 0 ? text : result + text.slice(done);
  }

  #phraseAt(text: string, at: number): string | undefined {
    const lengths = this.#lengths.get(this.#headAt(text, at));
    return lengths?.map((length) => text.slice(at, at + length)).find((phrase) => this.#replacements.has(phrase));
  }

  #headAt(text: string, at: number): number {
    let head = 0;
    for (let next = at; next < at + this.#headLength; next++) head = (head << 8) | (text.charCodeAt(next) & 0xff);
    return head;
  }

  #index(phrase: string): void {
    const head = this.#headAt(phrase, 0);
    const lengths = new Set(this.#lengths.get(head)).add(phrase.length);
    this.#lengths.set(
      head,
      [...lengths].sort((a, b) => b - a),
    );
    this.#firstBytes[phrase.charCodeAt(0) & 0xff] = 1;
  }
}

/** Bytes, or a text's UTF-8, with one character for each byte. */
export const asLatin1 = (value: string | Uint8Array): string => Buffer.from(value).toString("latin1");

/** Replacements that apply to text and to bytes alike. `snapshot` takes it as its options. */
export class Substitutions {
  readonly #inText = new Phrases();
  readonly #inBytes = new Phrases();

  add(from: string | Uint8Array, to: string): void {
    const bytes = asLatin1(from);
    const text = typeof from === "string" ? from : Buffer.from(from).toString();
    this.#inBytes.add(bytes, asLatin1(to));
    if (asLatin1(text) === bytes) this.#inText.add(text, to);
  }

  has(from: string | Uint8Array): boolean {
    return this.#inBytes.has(asLatin1(from));
  }

  readonly text = (text: string): string => this.#inText.replaceIn(text);

  /** Returns the same buffer if there is nothing to replace. */
  readonly bytes = (bytes: Buffer): Buffer => {
    const before = bytes.toString("latin1");
    const after = this.#inBytes.replaceIn(before);
    return after === before ? bytes : Buffer.from(after, "latin1");
  };
}
