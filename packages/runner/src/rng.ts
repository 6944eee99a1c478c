/** Mixes a 32-bit value into a hash, with MurmurHash3's finaliser. */
export function mix(hash: number, value: number): number {
  let x = (Math.imul(hash, 0x9e3779b1) + value + 0x7f4a7c15) | 0;
  x = Math.imul(x ^ (x >>> 16), 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return x ^ (x >>> 16);
}

/** Mixes a text into a hash. */
export function mixText(hash: number, text: string): number {
  let x = hash;
  for (let at = 0; at < text.length; at++) x = Math.imul(x ^ text.charCodeAt(at), 0x01000193);
  return mix(x, text.length);
}

/** A hash as a number that is at least 0 and less than 1. */
export const fractionOf = (hash: number): number => (hash >>> 0) / 2 ** 32;

/** Chris Doty-Humphrey's sfc32. It also has the shape that fast-check asks of a generator. */
export class Rng {
  private constructor(
    private a: number,
    private b: number,
    private c: number,
    private counter: number,
  ) {}

  /** A stream that is a function of its three arguments alone. */
  static of(seed: number, index: number, stream: string): Rng {
    const hash = mixText(mix(seed / 2 ** 32, index / 2 ** 32), stream);
    const a = mix(hash, seed | 0);
    const b = mix(a, index | 0);
    const rng = new Rng(a, b, mix(b, hash), 1);
    for (let round = 0; round < 6; round++) rng.next();
    return rng;
  }

  /** A signed 32-bit integer. */
  next(): number {
    const result = (this.a + this.b + this.counter) | 0;
    this.counter = (this.counter + 1) | 0;
    this.a = this.b ^ (this.b >>> 9);
    this.b = (this.c + (this.c << 3)) | 0;
    this.c = (((this.c << 21) | (this.c >>> 11)) + result) | 0;
    return result;
  }

  /** At least 0 and less than 1. */
  float(): number {
    return (this.next() >>> 0) / 2 ** 32;
  }

  /** A whole number, at least 0 and less than `bound`. */
  below(bound: number): number {
    return Math.floor(this.float() * bound);
  }

  /** One of the items, of which there is at least one. */
  among<T>(items: readonly T[]): T {
    return items[this.below(items.length)]!;
  }

  clone(): Rng {
    return new Rng(this.a, this.b, this.c, this.counter);
  }

  jump(): void {
    this.a = mix(this.a, this.next());
  }

  getState(): number[] {
    return [this.a, this.b, this.c, this.counter];
  }
}
