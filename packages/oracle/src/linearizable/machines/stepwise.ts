import { type Machine, NONE } from "../machine.js";
import { numberIn } from "../values.js";

/** A model known only through its steps. It must not change a state that it was given or has returned. */
export interface Steps {
  init: unknown;
  traits: readonly number[];
  /** Each is at least 0 and less than the number of operations. */
  kinds: readonly number[];
  next(state: unknown, op: number): readonly unknown[];
  /** A text that only interchangeable states share. */
  identify(state: unknown): string;
}

/** Large states are slow to copy and compare, and the budget must feel that. */
const CHARACTERS_PER_STEP = 4;
const BYTES_PER_STEP = 100;
const BYTES_PER_STATE = 150;
/** A state is held twice, as a text and as objects. */
const BYTES_PER_CHARACTER = 6;

/** Any model at all. States are numbered as they are met, and no step is computed twice. */
export function stepwiseMachine({ init, traits, kinds, next, identify }: Steps): Machine {
  const states: unknown[] = [];
  const numbers = new Map<string, number>();
  const known = new Map<number, number[]>();
  let bytes = 0;
  let steps = 0;
  const numberOf = (state: unknown): number => {
    const identity = identify(state);
    const number = numberIn(numbers, identity);
    steps += Math.floor(identity.length / CHARACTERS_PER_STEP);
    if (number === states.length) {
      states.push(state);
      bytes += BYTES_PER_STATE + identity.length * BYTES_PER_CHARACTER;
    }
    return number;
  };
  return {
    init: numberOf(init),
    traits,
    kinds,
    forks: true,
    get steps() {
      return steps;
    },
    get bytes() {
      return bytes;
    },
    step(state, op, _place, choice) {
      const pair = state * kinds.length + kinds[op]!;
      let following = known.get(pair);
      if (!following) {
        known.set(pair, (following = next(states[state], op).map(numberOf)));
        bytes += BYTES_PER_STEP;
      }
      return following[choice] ?? NONE;
    },
  };
}
