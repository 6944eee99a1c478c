/** A scenario's inputs: drawn, shrunk, and drawn again for a replay. */
import type { Value } from "fast-check";
import { BadInput, encode, messageOf, type Origin, type Run, snapshot } from "#evidence";
import { Rng } from "../rng.js";
import type { RunPlan } from "../run/execution.js";
import type { Scenario } from "../scenario.js";
import { datedOrigin } from "../trial/epoch.js";
import { commandListsIn, markAsRun } from "./command-lists.js";
import { coveringDraws } from "./covering.js";

export interface Input {
  origin: Origin;
  /** What a run is given. Each call makes a fresh copy where it can, since a run may change its input. */
  forRun(): Pick<RunPlan, "origin" | "input" | "recordedInput" | "newInput">;
  /** Simpler inputs, the boldest first. */
  shrinks(): Iterable<Input>;
  /** It stands in for a recorded input that could not be made again. */
  isStandIn?: boolean;
}

export interface Inputs {
  draw(seed: number, index: number): Input;
  /**
   * The input of a recorded run. A snapshot has no classes or functions, so it is drawn again if that still fits. If not,
   * and the scenario needs them, today's draw stands in: a copy with no methods would fail correct code.
   */
  of(run: Run): Input;
  /** Numbers whose draws give every input there is, if there are few enough to list. */
  covering(seed: number): number[] | undefined;
}

function constant(origin: Origin, recordedInput: unknown): Input {
  const newInput = (): unknown => snapshot(recordedInput);
  return { origin, forRun: () => ({ origin, input: newInput(), recordedInput, newInput }), shrinks: () => [] };
}

let random: typeof import("./random.js") | undefined;

/** fast-check takes long to load, so only a scenario that has an input pays for it. */
export async function inputsOf({ input: arbitrary, name }: Scenario): Promise<Inputs> {
  if (!arbitrary) {
    return {
      draw: (seed, index) => constant({ seed, index, shrinks: [] }, undefined),
      of: (run) => constant(datedOrigin(run.origin), undefined),
      covering: () => [0],
    };
  }
  const { AnyRandom } = (random ??= await import("./random.js"));

  /** A value's shrinks are numbered: first one for each list of commands, which drops its last, then the arbitrary's own. */
  function shrunk(value: Value<unknown>, nth: number): Value<unknown> | undefined {
    const lists = commandListsIn(value.value_);
    if (lists[nth]?.pop()) return value;
    markAsRun(lists);
    let at = lists.length;
    for (const simpler of arbitrary!.shrink(value.value_, value.context)) if (at++ === nth) return simpler;
    return undefined;
  }

  function generate({ seed, index, shrinks }: Origin): Value<unknown> | undefined {
    try {
      // As in fast-check, edge values are likeliest in the first runs.
      const bias = 2 + Math.floor(Math.log10(index + 1));
      let value: Value<unknown> | undefined = arbitrary!.generate(new AnyRandom(Rng.of(seed, index, "input")), bias);
      for (const nth of shrinks) value = value && shrunk(value, nth);
      return value;
    } catch (error) {
      throw new BadInput(`scenario "${name}": its input threw: ${messageOf(error)}`);
    }
  }

  function inputFrom(origin: Origin, value: Value<unknown>): Input & { isExact: boolean } {
    let isExact = true;
    const recordedInput = snapshot(value.value_, { inexact: () => (isExact = false) });
    const newInput = (): unknown => (isExact ? snapshot(recordedInput) : generate(origin)!.value);
    return {
      origin,
      isExact,
      forRun: () => ({ origin, input: newInput(), recordedInput, newInput }),
      *shrinks() {
        let nth = 0;
        const next = (): Origin => ({ ...origin, shrinks: [...origin.shrinks, nth++] });
        const lists = commandListsIn(value.value_);
        while (nth < lists.length) {
          const shorter = next();
          yield inputFrom(shorter, generate(shorter)!);
        }
        markAsRun(lists);
        for (const simpler of arbitrary!.shrink(value.value_, value.context)) yield inputFrom(next(), simpler);
      },
    };
  }

  return {
    draw(seed, index) {
      const origin = { seed, index, shrinks: [] };
      return inputFrom(origin, generate(origin)!);
    },
    of({ origin: stored, input }) {
      const origin = datedOrigin(stored);
      const value = generate(origin);
      const unshrunk = { ...origin, shrinks: [] };
      const drawn = value ? inputFrom(origin, value) : inputFrom(unshrunk, generate(unshrunk)!);
      if (Buffer.from(encode(drawn.forRun().recordedInput)).equals(encode(input))) return drawn;
      let hasGap = false;
      snapshot(input, { inexact: () => (hasGap = true) });
      return drawn.isExact && !hasGap ? constant(origin, input) : { ...drawn, isStandIn: true };
    },
    covering: (seed) => coveringDraws(arbitrary, (index) => generate({ seed, index, shrinks: [] })!.value_),
  };
}
