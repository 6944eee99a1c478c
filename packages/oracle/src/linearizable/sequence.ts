/**
 * Orders that intervals cannot say. Under a coarse clock, a process's call starts at the very place at which its last one
 * ended, and still comes after it. The dequeues of a drain share one interval, and still come in turn.
 */
import type { Action } from "#evidence";
import { deadlineOf, type History } from "./history.js";
import type { Interpretation } from "./interpretation.js";
import { EAGER, type Machine, NONE, PASSIVE } from "./machine.js";
import { ILLEGAL } from "./rules.js";
import { numberIn } from "./values.js";

/** For some actions, the one that must come just before. */
export type Predecessors = Map<Action, Action>;

const BYTES_PER_STATE = 160;

/** Adds each call that starts as its process's last one ends. A HAR's one actor is a whole browser, and no process. */
export function addTies(actions: readonly Action[], predecessors: Predecessors): void {
  const latest = new Map<string, Action>();
  for (const action of actions) {
    const last = latest.get(action.actor);
    const isTie = last && last.id < action.id && deadlineOf(last) === action.start && action.via !== "http";
    if (isTie) predecessors.set(action, last);
    latest.set(action.actor, action);
  }
}

/** Whether no action comes after one that it must precede. */
export function isInSequence(order: readonly Action[], predecessors: Predecessors): boolean {
  const passed = new Set<Action>();
  return order.every((action) => {
    if (passed.has(action)) return false;
    for (let at: Action | undefined = action; at && !passed.has(at); at = predecessors.get(at)) passed.add(at);
    return true;
  });
}

/**
 * The actions, with intervals that keep the sequences. Those of two processes then cross in the order of the file,
 * which is one way of many. So a legal order of these is a proof, and the lack of one is none.
 */
export function narrowed(actions: readonly Action[], predecessors: Predecessors): Action[] {
  const tick = 1 / (2 * actions.length + 2);
  const copies = new Map<Action, Action>();
  actions.forEach((action, at) => {
    const copy = { ...action, end: action.end === undefined ? undefined : action.end + 1 - tick };
    const before = predecessors.get(action);
    if (before) {
      copies.get(before)!.end = before.end! + 2 * at * tick;
      copy.start = before.end! + (2 * at + 1) * tick;
    }
    copies.set(action, copy);
  });
  return [...copies.values()];
}

/** The same model, in which an action out of its sequence is illegal. */
export function inSequence(given: Interpretation, history: History, predecessors: Predecessors): Interpretation {
  const numbers = new Map(history.actions.map((action, op) => [action, op]));
  const before = history.actions.map((action) => numbers.get(predecessors.get(action)!) ?? NONE);
  const isLinked = before.map((op) => op !== NONE);
  for (const op of before) if (op !== NONE) isLinked[op] = true;
  const keep = (machine: Machine | undefined): Machine | undefined =>
    machine && sequenceMachine(machine, history, before, isLinked);
  const placesAll = given.machine.traits.every((traits, op) => !(traits & PASSIVE && isLinked[op]));
  return {
    machine: keep(placesAll ? given.machine : given.plain!())!,
    replay(order) {
      const actions = order.map(({ op }) => history.actions[op]!);
      return isInSequence(actions, predecessors) ? given.replay(order) : ILLEGAL;
    },
    plainer: () => keep(given.plainer?.()),
    correction() {
      const corrected = given.correction?.();
      return corrected && inSequence(corrected, history, predecessors);
    },
  };
}

/** A state is the inner machine's, with the latest operation placed of each sequence while that is still open. */
function sequenceMachine(inner: Machine, { actions }: History, before: number[], isLinked: boolean[]): Machine {
  // An operation's number is above that of any before it.
  const sequences: number[] = [];
  before.forEach((earlier, op) => (sequences[op] = earlier === NONE ? op : sequences[earlier]!));
  const states = [{ own: inner.init, latest: [] as number[] }];
  const numbers = new Map([[`${inner.init} `, 0]]);
  const isOwed = (op: number): boolean => actions[op]!.outcome === "ok";

  function isNext(op: number, latest: number, place: number): boolean {
    if (op < latest) return false;
    for (let at = before[op]!; at >= place && at !== latest; at = before[at]!) if (isOwed(at)) return false;
    return true;
  }

  return {
    init: 0,
    // To place an operation early would rule out one before it that may yet take effect.
    traits: inner.traits.map(
      (traits, op) => traits & (before[op] === NONE || isOwed(before[op]!) ? EAGER | PASSIVE : 0),
    ),
    kinds: inner.kinds.map((kind, op) => (isLinked[op] ? NONE - 1 - op : kind)),
    forks: inner.forks,
    complete: inner.complete,
    get steps() {
      return inner.steps;
    },
    get bytes() {
      return (inner.bytes ?? 0) + states.length * BYTES_PER_STATE;
    },
    step(state, op, place, choice) {
      let latest = states[state]!.latest.filter((each) => each >= place);
      if (isLinked[op]) {
        const last = latest.find((each) => sequences[each] === sequences[op]) ?? NONE;
        if (!isNext(op, last, place)) return NONE;
        latest = [...latest.filter((each) => each !== last), op].sort((a, b) => a - b);
      }
      const own = inner.step(states[state]!.own, op, place, choice);
      if (own === NONE) return NONE;
      const number = numberIn(numbers, `${own} ${latest.join()}`);
      states[number] ??= { own, latest };
      return number;
    },
  };
}
