/**
 * `--strategy systematic`: every order of whole steps once, the fewest preemptions and faults first. Overlaps are too many
 * to list, so they are sampled in runs beside those.
 */
import type { Choice } from "#evidence";
import { Rng } from "../rng.js";
import type { RunPlan } from "../run/execution.js";
import { isStep, keyOf } from "../kernel/step.js";
import type { Trial } from "../session.js";
import { Branch } from "../strategies/branch.js";
import { drawAmount } from "../strategies/faults.js";
import { isEmpty, newFrontier, type Progress, pushPath, rootPath, takePath } from "../strategies/frontier.js";
import { Candidates } from "../strategies/meeting.js";
import { overlapping } from "../strategies/overlaps.js";
import { Plain } from "../strategies/plain.js";
import type { Findings } from "./findings.js";
import type { Inputs } from "./inputs.js";
import type { Itinerary } from "./itinerary.js";
import { ESCAPES } from "./difference.js";

/** Every other fault has a size. */
const WHOLE_FAULTS = new Set([undefined, "reject", "lose-reply", "drop", "duplicate"]);
/** The draws that are tried with no preemption before any is tried with one. Each further cost doubles them. */
const FIRST_DRAWS = 4;

/**
 * One run in this many is followed by one with overlaps. A search that is exhausted has made at least so many of those, or
 * fewer if only starts can overlap.
 */
const OVERLAPS = { every: 8, least: 300, ofStarts: 80 };

const isListed = (choice: Choice): boolean => isStep(choice) && WHOLE_FAULTS.has(choice.fault);

export class SystematicItinerary implements Itinerary {
  readonly #progress: Progress;
  #last: { branch: Branch; draw: number; index: number; isFirst: boolean } | undefined;

  constructor(
    private readonly inputs: Inputs,
    private readonly seed: number,
    progress: Progress | undefined,
  ) {
    this.#progress = progress ?? {
      frontier: newFrontier(),
      runs: 0,
      draws: 0,
      covering: inputs.covering(seed),
      isEndless: false,
    };
    if (!progress) this.#addDraw();
  }

  prerequisiteOf(index: number): number | undefined {
    const { runs } = this.#progress;
    return runs < index ? runs : undefined;
  }

  planOf(): RunPlan {
    const { frontier, covering = [] } = this.#progress;
    const path = takePath(frontier);
    const { draw } = path;
    const index = covering[draw] ?? (covering.at(-1) ?? -1) + 1 + draw - covering.length;
    const amountFor = (choice: Choice): number => {
      const rng = Rng.of(this.seed, index, keyOf(choice));
      return choice.point === "random" ? rng.float() : drawAmount(rng);
    };
    const branch = new Branch(path, { amountFor });
    this.#last = { branch, draw, index, isFirst: path.departures.length === 0 };
    return { ...this.inputs.draw(this.seed, index).forRun(), strategy: branch, sources: false };
  }

  learn({ run, drewNumbers }: Trial, findings: Findings): void {
    const progress = this.#progress;
    const { branch, draw } = this.#last!;
    progress.runs++;
    branch.extend(progress.frontier);
    const note = `The same choices did not always lead to the same steps, so some schedules were missed. ${ESCAPES}`;
    if (!branch.fits && !findings.differs) findings.notes.push(note);
    findings.differs ||= !branch.fits;
    progress.isEndless ||=
      !branch.fits ||
      drewNumbers ||
      !run.schedule.every(isListed) ||
      run.events.some(({ kind }) => kind === "incident");
    const hasMore = progress.isEndless || progress.draws < (progress.covering?.length ?? Infinity);
    if (hasMore && (draw === progress.draws - 1 || isEmpty(progress.frontier))) this.#addDraw();
    findings.progress = progress;
    findings.exhausted = isEmpty(progress.frontier);
  }

  *extras(): Iterable<RunPlan> {
    const { index, isFirst, branch } = this.#last!;
    const { runs, frontier } = this.#progress;
    const plan = (strategy: RunPlan["strategy"]): RunPlan => ({
      ...this.inputs.draw(this.seed, index).forRun(),
      strategy,
      sources: false,
    });
    if (isFirst) yield plan(new Plain());
    if (!isEmpty(frontier) && runs % OVERLAPS.every > 0) return;
    const candidates = new Candidates(branch.overlappable, branch.taken);
    if (candidates.all.length < 2) return;
    const least = candidates.replies.length > 0 ? OVERLAPS.least : OVERLAPS.ofStarts;
    const made = Math.floor((runs - 1) / OVERLAPS.every);
    const due = Math.max(Math.floor(runs / OVERLAPS.every), isEmpty(frontier) ? least : 0);
    for (let nth = made; nth < due; nth++) yield plan(overlapping(Rng.of(this.seed, nth, "overlap"), nth, candidates));
  }

  #addDraw(): void {
    const { frontier } = this.#progress;
    const draw = this.#progress.draws++;
    pushPath(draw < FIRST_DRAWS * 2 ** frontier.cost ? frontier.due : frontier.later, rootPath(draw));
  }
}
