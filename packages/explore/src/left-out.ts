/** Why a test is not searched. */
import { oneLine } from "#report";

const REASONS = {
  "nothing-to-reorder": "with nothing to reorder",
  skipped: "skipped, or not selected",
  "fake-timers": "with fake timers of their own",
  "searches-itself": "with a search of their own",
  red: "already red",
  "not-repeatable": "unable to pass twice",
  "differs-under-scheduler": "unable to pass in plain order under the scheduler",
  unconfirmed: "with a failure that a new process did not repeat",
  "not-run": "not reached",
} as const;

export type Reason = keyof typeof REASONS;

export interface LeftOut {
  name: string;
  reason: Reason;
  /** What went wrong, if anything did. */
  message?: string | undefined;
}

const NAMED = 3;
const MESSAGE_LENGTH = 160;

/** How many tests each reason left out, and the first few in which something went wrong. */
export function leftOutLines(leftOut: readonly LeftOut[]): string[] {
  return Object.entries(REASONS).flatMap(([key, words]) => {
    const tests = leftOut.filter(({ reason }) => reason === key);
    if (tests.length === 0) return [];
    const troubled = tests.filter(({ message }) => message !== undefined);
    return [
      `  ${tests.length} ${words}`,
      ...troubled
        .slice(0, NAMED)
        .map(({ name, message }) => `    ${oneLine(`${name}: ${message!.slice(0, MESSAGE_LENGTH)}`)}`),
      ...(troubled.length > NAMED ? [`    and ${troubled.length - NAMED} more, which --json lists`] : []),
    ];
  });
}
