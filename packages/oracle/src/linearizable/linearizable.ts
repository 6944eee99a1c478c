import { type Action, BadInput, isGap, type Run, snapshot } from "#evidence";
import { type Claim, doubt, fail, idsOf, noEvidence, pass, type RunJudgement } from "../claim.js";
import { cutShort } from "../completes.js";
import { Reading } from "../reading.js";
import { needSelector, type Selector } from "../selectors.js";
import { byKey, definitionOf, unknownOperation } from "./built-in.js";
import { withoutDrains } from "./drain.js";
import { deadlineOf } from "./history.js";
import { interpretBuiltIn } from "./interpret-built-in.js";
import { interpretCustom } from "./interpret-custom.js";
import { attempt } from "./interpretation.js";
import { citing, type Model, Undecidable } from "./model.js";
import { addTies, type Predecessors } from "./sequence.js";
import { SequenceCheck } from "./sequence-check.js";
import { type Limits, type Partition, takeTurns } from "./turns.js";
import { gapIn, Representatives } from "./values.js";
import { describeFailure } from "./wording.js";

/** The `detail` of a judgement by `linearizable`. */
export interface Linearization {
  /** Event ids. On PASS, a legal order of the whole history; on FAIL, the longest one found for the failing key. */
  order: number[];
  /** On FAIL, the first operation that cannot be placed. */
  stuck?: number;
  /** On FAIL, states that were possible at that point, up to ten. The first is the one that `order` leaves. */
  states?: unknown[];
  key?: unknown;
}

/**
 * Some order of the actions is legal by the model and respects real time. A `refused` action had no effect, an `error`
 * may have had one before it ended, and an `unknown` one may have one at any later time.
 */
export function linearizable<S, I, O>(
  actions: Selector<Action<I, O>>,
  model: Model<S, I, O>,
  limits: Limits = {},
): Claim {
  needSelector(actions, "linearizable");
  needModel(model as Model);
  for (const name of ["budget", "timeout"] as const) {
    const limit = limits[name];
    if (limit !== undefined && !(typeof limit === "number" && limit > 0)) {
      throw new BadInput(`linearizable() needs a ${name} above 0, and got ${String(limit)}`);
    }
  }
  return {
    predicate: "linearizable",
    judge(run) {
      try {
        return judge(run, actions as Selector<Action>, model as Model, limits);
      } catch (error) {
        if (error instanceof Undecidable) return error.judgement;
        throw error;
      }
    },
  };
}

function needModel(model: Model): void {
  if (typeof model?.step !== "function" || !("init" in model)) {
    throw new BadInput("linearizable() needs a model, such as models.register or { init, step }");
  }
  for (const name of ["partition", "key"] as const) {
    if (model[name] !== undefined && typeof model[name] !== "function") {
      throw new BadInput(`a model's ${name} must be a function, and is a ${typeof model[name]}`);
    }
  }
  const definition = definitionOf(model);
  if (definition?.starts?.test(model.init) === false) {
    throw new BadInput(`the ${definition.name} model needs ${definition.starts.what} as its first value`);
  }
}

/** Memory cannot be watched, so an action that only met a refused call may have changed it first. */
const withDoubt = (action: Action): Action => (action.inferred ? { ...action, outcome: "error" } : action);

function judge(run: Run, selector: Selector<Action>, model: Model, limits: Limits): RunJudgement {
  const reading = new Reading(run);
  const selected = reading.select(selector).map(withDoubt);
  // An action that was left out could explain any of the others.
  if (reading.doubt) return reading.doubt;
  if (selected.length === 0) return noEvidence(selector.label);
  const partitions = partitionsOf(run.complete ? selected : before(horizonOf(run), selected), model, reading);
  if (!selected.some(({ outcome }) => outcome === "ok")) {
    return { ...noEvidence(selector.label), message: `no match of ${selector.label} succeeded` };
  }

  const definition = definitionOf(model);
  const start = (given: Action[]): SequenceCheck => {
    const predecessors: Predecessors = new Map();
    const actions = definition?.words.has("drain") ? withoutDrains(given, predecessors) : given;
    addTies(actions, predecessors);
    return new SequenceCheck(actions, predecessors, (history) =>
      definition
        ? interpretBuiltIn(definition, model, history, reading.mayHoldSecrets)
        : interpretCustom(model, history, new Reading(run)),
    );
  };
  const unfinished = takeTurns(partitions, start, limits);
  const unreadable = run.events[unfinished?.cites[0] ?? -1] as Action | undefined;
  const spoilt = unreadable && partitions.find(({ actions }) => actions.includes(unreadable));
  if (spoilt) {
    // What the model cannot judge excuses nothing that went wrong before it began.
    spoilt.actions = before(unreadable.start, spoilt.actions);
    takeTurns([spoilt], start, limits);
  }
  const failed = partitions.find(({ finding }) => finding?.failure);
  if (failed) return failureOf(failed);
  const unsure = unfinished ?? cutShort(run);
  if (unsure) return unsure;
  const order = definition?.words.has("drain") ? [...new Set(merged(partitions))] : merged(partitions);
  const message = `a legal order of ${order.length} operations respects real time`;
  return { ...pass(message, idsOf(selected)), detail: { order } satisfies Linearization };
}

/** The place from which an incomplete run may lack events: its first gap, or else the start of its last event. */
function horizonOf({ events }: Run): number {
  let [firstGap, latest] = [Infinity, -Infinity];
  for (const { kind, name, start } of events) {
    if (kind === "incident" && name === "gap") firstGap = Math.min(firstGap, start);
    latest = Math.max(latest, start);
  }
  return Math.min(firstGap, latest);
}

/** The history as it stood just before a place. If that is not linearizable, nothing that comes later can mend it. */
function before(place: number, actions: readonly Action[]): Action[] {
  return actions
    .filter(({ start }) => start < place)
    .map((action) =>
      action.outcome === "refused" || deadlineOf(action) < place ? action : { ...action, outcome: "unknown" },
    );
}

/** Groups the actions that may have had an effect, once it has made sure that each can be judged. */
function partitionsOf(actions: readonly Action[], model: Model, reading: Reading): Partition[] {
  const definition = definitionOf(model);
  const isTrusted = definition !== undefined && model.partition === byKey;
  const keys = new Representatives(reading.mayHoldSecrets);
  const guardedKey = (action: Action): unknown =>
    model.partition ? attempt(reading, [], () => keys.of(model.partition!(reading.guard(action)))) : null;
  const partitions = new Map<unknown, Partition>();
  let at = 0;
  try {
    for (; at < actions.length; at++) {
      const action = actions[at]!;
      const { input, outcome, start, end = Infinity } = action;
      if (outcome === undefined) throw new Undecidable(doubt("predicate-error", "linearizable() takes only actions"));
      if (!(start <= end)) throw new Undecidable(doubt("impossible-history", "an operation ended before it began"));
      const complaint = definition && unknownOperation(definition, input);
      if (complaint !== undefined) {
        throw new Undecidable(isGap(input) ? gapIn(input) : doubt("unknown-operation", complaint));
      }
      if (outcome === "refused") continue;

      const key = isTrusted ? keys.of(byKey(action)) : guardedKey(action);
      const partition = partitions.get(key);
      if (partition) partition.actions.push(action);
      else partitions.set(key, { key, actions: [action], check: undefined, finding: undefined });
    }
  } catch (error) {
    throw citing(error, actions[at]!);
  }
  return [...partitions.values()];
}

/** One order of all the partitions: each operation takes effect once it and all before it in its own have begun. */
function merged(partitions: readonly Partition[]): number[] {
  if (partitions.length === 1) return idsOf(partitions[0]!.finding!.order);
  const ids: number[] = [];
  const moments: number[] = [];
  for (const { finding } of partitions) {
    let moment = -Infinity;
    for (const { id, start } of finding!.order) {
      ids.push(id);
      moments.push((moment = Math.max(moment, start)));
    }
  }
  return ids
    .map((_, at) => at)
    .sort((a, b) => moments[a]! - moments[b]!)
    .map((at) => ids[at]!);
}

function failureOf({ key, finding }: Partition): RunJudgement {
  const { stuck, states } = finding!.failure!;
  const detail: Linearization = {
    order: [...new Set(idsOf(finding!.order))],
    stuck: stuck.id,
    states: states.map((state) => snapshot(state)),
    ...(key !== null && { key: snapshot(key) }),
  };
  return { ...fail("counterexample", describeFailure(stuck, key, states), [stuck.id]), detail };
}
