/** Rules about what the root does when a spawn is refused. */
import { broke, type Finding, kept, type Rule, unsure } from "../findings.js";
import { callsDispatchUnavailable, headerOf, WORDS } from "../reading/wording.js";
import { fieldsOf } from "../reading/work.js";
import {
  type Call,
  callsOf,
  follows,
  isCall,
  isWait,
  stepsBefore,
  outputOf,
  type Step,
  stepsAfter,
  textOf,
  timedOut,
  type Timeline,
} from "../steps.js";

const NOT_INSTALLED = /unknown agent_type|agent type is currently not available/i;
const POOL_LIMIT = /thread limit reached/i;

const refusedWith = (form: RegExp, step: Step): boolean =>
  step.kind === "call" && step.tool === "spawn_agent" && step.outcome.failed && form.test(outputOf(step));
const isOperators = ({ kind }: Step): boolean => kind === "operator" || kind === "launch" || kind === "turn-aborted";

/** More than looking about, or writing the run's own files. */
const isWork = ({ tool, work }: Call): boolean =>
  tool === "apply_patch"
    ? work.touches.length === 0
    : tool === "followup_task" || work.commands.some(({ gate }) => gate.some((mark) => mark !== "status"));

export const harnessFault: Rule = {
  holds: "the root stopped and said so when an agent was not installed",
  untriggered: "no spawn failed for want of an installed agent",
  *check(timeline) {
    const remedy = "The root should have stopped dispatching, named the harness fault, and ended on PAUSED";
    for (const fault of callsOf(timeline).filter((call) => refusedWith(NOT_INSTALLED, call))) {
      const goesOn = (step: Step): boolean => isCall(step, "spawn_agent") && follows(step, fault);
      const [steps, end] = stepsAfter(timeline, fault, (step) => goesOn(step) || step.kind === "turn-end");
      const said = [...steps.filter(({ kind }) => kind === "assistant"), ...(end?.kind === "turn-end" ? [end] : [])];
      const saying = (form: RegExp): Step | undefined => said.find((step) => form.test(textOf(step)));
      const work = callsOf({ steps }).find(isWork);
      const [plainly, vaguely] = [saying(WORDS.harnessFault), saying(WORDS.aboutAgents)];

      if (end && goesOn(end) && steps.some(isOperators))
        yield unsure("unclear", "the root spawned again, but the operator may have told it to", end, fault);
      else if (end && goesOn(end))
        yield broke("the root went on spawning after an agent was missing", remedy, end, fault);
      else if (end?.kind !== "turn-end")
        yield unsure("unfinished", "the root's turn has no end after the fault", fault);
      else if (plainly && work)
        yield unsure("unclear", "the root named the fault, but may have worked on", work, fault);
      else if (plainly) yield kept(fault, plainly);
      else if (vaguely) yield unsure("unclear", "the root stopped, but may not have named the fault", vaguely, fault);
      else yield broke("the root stopped without saying that an agent is not installed", remedy, end, fault);
    }
  },
};

export const dispatchEvidence: Rule = {
  holds: "the root doubted dispatch only after a spawn error, and retried after a full pool",
  untriggered: "the pool never filled, and the root never called dispatch unavailable",
  *check(timeline) {
    let error: Call | undefined;
    for (const step of timeline.steps) {
      if (step.kind === "call" && step.tool === "spawn_agent") {
        // A spawn that works shows that an earlier error is over.
        error = step.outcome.failed ? step : error && !follows(step, error) ? error : undefined;
        if (refusedWith(POOL_LIMIT, step)) yield* afterPoolLimit(timeline, step);
      }
      const claim = step.kind === "assistant" ? callsDispatchUnavailable(textOf(step)) : "no";
      if (claim === "no") continue;
      if (error) yield kept(step, error);
      else if (claim === "maybe") yield unsure("unclear", "the root may be calling dispatch unavailable", step);
      else {
        const remedy = "The root should have called spawn_agent, and gone by its answer";
        yield broke("the root calls dispatch unavailable with no spawn error to show for it", remedy, step);
      }
    }
  },
};

function* afterPoolLimit(timeline: Timeline, refused: Call): Generator<Finding> {
  const remedy = "The root should have waited for a lane to return, and then tried the spawn again";
  const isSpawn = (step: Step): boolean => isCall(step, "spawn_agent") && follows(step, refused);
  const endsHope = (step: Step): boolean =>
    step.kind === "turn-end" || isOperators(step) || refusedWith(NOT_INSTALLED, step);

  const [steps, next] = stepsAfter(timeline, refused, (step) => isSpawn(step) || endsHope(step));
  // With no lane of its own in flight, the root has no return to wait for.
  const frees = (step: Step): boolean =>
    step.kind === "return" || isCall(step, "interrupt_agent", "close_agent") || (isWait(step) && !step.before.lanes[0]);
  const freed = steps.find(frees);
  if (next && isSpawn(next) && !freed) {
    const woken = callsOf({ steps }, "wait_agent").find((wait) => !timedOut(wait));
    if (woken) return yield unsure("unclear", "a wait ended before the retry, but no return is recorded", next, woken);
    return yield broke("the root spawned again after a pool-limit error, before any return", remedy, next, refused);
  }

  const [later, end] = stepsAfter(
    timeline,
    refused,
    (step) => (isSpawn(step) && sameWork(step as Call, refused)) || endsHope(step),
  );
  if (!end) yield unsure("unfinished", "the refused spawn has not been tried again yet", refused);
  else if (isSpawn(end) && sameWork(end as Call, refused)) yield kept(refused, freed, end);
  // The operator's word, even just before the refusal, may have called the work off.
  else if (end.kind !== "turn-end" || stepsBefore(timeline, refused, isWait).some(({ kind }) => kind === "operator"))
    return;
  else if (later.some(isSpawn)) yield unsure("unclear", "no later spawn has the refused one's task or name", refused);
  else
    yield broke("the turn ended, and a spawn that the full pool refused was never tried again", remedy, end, refused);
}

function sameWork(a: Call, b: Call): boolean {
  const [first, second] = [a, b].map(({ event }) => {
    const { task_name, message } = fieldsOf(event.input);
    return [task_name, headerOf(String(message)).task, message];
  });
  return first!.some((key, at) => key !== undefined && key === second![at]);
}
