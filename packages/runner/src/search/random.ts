/** The source of numbers that an arbitrary draws from, for fast-check 3, 4 and 5 alike. */
import { Random } from "fast-check";

/** How fast-check 3 holds a large number: its digits in base 2 ** 32, the highest first. */
interface ArrayInt {
  sign: number;
  data: number[];
}

const bigIntOf = ({ sign, data }: ArrayInt): bigint =>
  BigInt(sign) * data.reduce((high, digit) => (high << 32n) + BigInt(digit), 0n);

/** Version 4's has all that the others ask for, but for one method. */
export class AnyRandom extends Random {
  override clone(): Random {
    return Object.setPrototypeOf(super.clone(), AnyRandom.prototype) as Random;
  }

  /** fast-check 3 draws its doubles with this, which have two digits. */
  nextArrayInt(min: ArrayInt, max: ArrayInt): ArrayInt {
    const drawn = this.nextBigInt(bigIntOf(min), bigIntOf(max));
    const size = drawn < 0n ? -drawn : drawn;
    return { sign: drawn < 0n ? -1 : 1, data: [Number(size >> 32n), Number(BigInt.asUintN(32, size))] };
  }
}
