export const LIMITS = {
  /** Bytes in one recorded value. Text counts one for each UTF-16 unit, and any other part 8. */
  valueBytes: 64 * 2 ** 20,
  /** Levels of nesting in one recorded value. */
  valueDepth: 1000,
  /** Scheduler steps in one run. An endless loop of calls has taken some 250 MB by then. */
  steps: 500_000,
  /** Events in one run on virtual time, where they are held in memory. */
  events: 1_000_000,
  /** Choices in a stored schedule. A run that is stopped at the step limit makes more as it winds down. */
  choices: 2_000_000,
  /** Bytes in one frame of a receipt. */
  frameBytes: 512 * 2 ** 20,
} as const;
