/** The schedules that a systematic search has yet to run. It is plain data, so a search can go on in another process. */

/** A schedule, told by where it departs from the default. A decision is a step with several ways to go. */
export interface Path {
  /** Which of the search's draws of an input and of random numbers it uses. */
  draw: number;
  /** Pairs: the number of a decision, and the option to take there. */
  departures: number[];
  /** Whether the last departure is a preemption or a fault. */
  isCostly: boolean;
  /** A hash of all that was offered up to the last departure. Deterministic code offers the same again. */
  hash: number;
}

/** Paths, packed end to end: there may be as many as there have been runs. */
interface Stack {
  numbers: Int32Array;
  size: number;
}

export interface Frontier {
  /** The preemptions and faults in each path that is due. */
  cost: number;
  due: Stack;
  /** Paths that cost one more. */
  later: Stack;
}

/** How far a systematic search has got. */
export interface Progress {
  frontier: Frontier;
  /** The runs made so far. */
  runs: number;
  /** The draws begun so far. Each is one input and one set of random numbers, with a tree of schedules of its own. */
  draws: number;
  /** The numbers that draw every input, if there are few. */
  covering: number[] | undefined;
  /** Some run had a choice that cannot be enumerated, so there is always another draw to try. */
  isEndless: boolean;
}

const newStack = (): Stack => ({ numbers: new Int32Array(64), size: 0 });

export const newFrontier = (): Frontier => ({ cost: 0, due: newStack(), later: newStack() });

export const rootPath = (draw: number): Path => ({ draw, departures: [], isCostly: false, hash: 0 });

export const isEmpty = ({ due, later }: Frontier): boolean => due.size === 0 && later.size === 0;

export function pushPath(stack: Stack, { draw, departures, isCostly, hash }: Path): void {
  const packed = [...departures, draw, hash, 2 * departures.length + Number(isCostly)];
  if (stack.size + packed.length > stack.numbers.length) {
    const { numbers } = stack;
    (stack.numbers = new Int32Array(Math.ceil(1.5 * (stack.size + packed.length)))).set(numbers);
  }
  stack.numbers.set(packed, stack.size);
  stack.size += packed.length;
}

/** Takes one of the cheapest paths. There must be one. */
export function takePath(frontier: Frontier): Path {
  if (frontier.due.size === 0) {
    [frontier.due, frontier.later] = [frontier.later, newStack()];
    frontier.cost++;
  }
  const { due } = frontier;
  const [draw, hash, shape] = [due.numbers[due.size - 3]!, due.numbers[due.size - 2]!, due.numbers[due.size - 1]!];
  const end = due.size - 3;
  due.size = end - (shape >> 1);
  return { draw, departures: [...due.numbers.subarray(due.size, end)], isCostly: (shape & 1) === 1, hash };
}
