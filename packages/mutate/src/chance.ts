/**
 * Tells a kill from bad luck, where a failing run cannot be made again exactly. The unchanged code must pass every
 * time, and the mutant must fail so often that luck would hardly deal all the failures to it: Fisher's exact test.
 */

/** Passes of the unchanged code: the least, and the most that are made while they are quick. */
const PASSES = { least: 5, most: 30, milliseconds: 2000 };
const MOST_TRIES = 8;
const SIGNIFICANCE = 0.02;

/** What is known of one scenario on the unchanged code. The mutants share it, and each kill adds to it. */
export interface Control {
  passes: number;
  isFlaky: boolean;
}

/** The chance that all of `failures` fall among the mutant's `tries`, if it is no different from code that had `passes`. */
export function chanceOf(failures: number, tries: number, passes: number): number {
  let chance = 1;
  for (let at = 0; at < failures; at++) chance *= (tries - at) / (tries + passes - at);
  return chance;
}

/** Why a mutant's one failure may be luck, if it still may after more tries of both sides. */
export async function doubtAboutKill(
  control: Control,
  unchangedPasses: () => Promise<boolean>,
  mutantFails: () => Promise<boolean>,
): Promise<string | undefined> {
  const deadline = performance.now() + PASSES.milliseconds;
  const wantsMore = (): boolean =>
    control.passes < PASSES.least || (control.passes < PASSES.most && performance.now() < deadline);
  while (!control.isFlaky && wantsMore()) {
    if (await unchangedPasses()) control.passes++;
    else control.isFlaky = true;
  }
  if (control.isFlaky) return "a claim fails, but the scenario is flaky: the unchanged code does not always pass";

  let [failures, tries] = [1, 1];
  const isSure = (more: number): boolean => chanceOf(failures + more, tries + more, control.passes) <= SIGNIFICANCE;
  for (; !isSure(0) && isSure(MOST_TRIES - tries); tries++) if (await mutantFails()) failures++;
  return isSure(0) ? undefined : `a claim failed in ${failures} of ${tries} tries, which may be luck`;
}
