/** Rules about waiting on processes, and watching them. */
import { broke, type Finding, kept, type Rule, unsure } from "../findings.js";
import { isCiphertext, WORDS } from "../reading/wording.js";
import { LONG_MS, WATCHER_YIELD_MS } from "../reading/work.js";
import {
  briefOf,
  type Call,
  callsOf,
  fileOf,
  launchOf,
  type Return,
  type Step,
  stepsAfter,
  tells,
  textOf,
  type Timeline,
} from "../steps.js";

const BLOCKED_MS = 300_000;
const TO_A_SCOUT = "The root should have given the wait to a scout, with the identity, terminal states and a deadline";
const AS_A_WATCHER = `The root should have used a foreground exec_command with yield_time_ms ${WATCHER_YIELD_MS}, and kept its session_id`;

export const scoutWaits: Rule = {
  holds: "the root gave its process waits to scouts, and took no deadline exit for a result",
  untriggered: "the root had no process to wait for while lanes were in flight",
  *check(timeline) {
    for (const step of timeline.steps) {
      if (step.kind === "return" && step.lane?.type === "scout" && WORDS.asksToWait.test(briefOf(step.lane.spawn))) {
        yield* scoutReturn(timeline, step);
      }
      if (step.kind !== "call") continue;
      if (step.tool === "spawn_agent" && step.lane?.type === "scout") yield* scoutBrief(step);
      yield* ownWait(step);
      yield* ghRead(timeline, step);
    }
  },
};

function* ownWait(call: Call): Generator<Finding> {
  const { work, before } = call;
  if (before.lanes.length === 0 || call.outcome.refused) return;
  const command = work.commands.find(({ waits, sleeps, yieldMs = Infinity, backgrounds }) => {
    return (waits || sleeps) && yieldMs > WATCHER_YIELD_MS && !backgrounds;
  });
  const isWatcher = (session?: string): boolean =>
    session === undefined
      ? work.commands.some(({ waits }) => waits)
      : before.watchers.some((each) => each.session === session);
  const polls = work.keystrokes.some(
    ({ session, chars, repeats, yieldMs }) => chars === "" && (repeats || yieldMs >= LONG_MS) && isWatcher(session),
  );
  const on = command ? `\`${command.label}\`` : polls ? "a watcher" : work.sleeps && "a timer";
  if (on) {
    const what = `the root waits on ${on} while ${before.lanes[0]!.name} is in flight`;
    return yield broke(what, TO_A_SCOUT, call, before.lanes[0]!.spawn);
  }
  const blockedMs = (call.event.endTime ?? 0) - call.event.time;
  if (work.runsShell && blockedMs >= BLOCKED_MS && !work.commands.some(({ gate }) => gate.includes("leg"))) {
    yield unsure(
      "unclear",
      `a command held the root for ${Math.round(blockedMs / 60_000)} minutes, and may be a wait`,
      call,
    );
  }
}

/** A LOOP.md that has changed since the launch does not show what was in force. */
function* ghRead(timeline: Timeline, call: Call): Generator<Finding> {
  const command = call.work.commands.find(({ readsCiWithGh }) => readsCiWithGh);
  const file = command && fileOf(timeline, call, "LOOP.md");
  if (!file || file.value.modified! > launchOf(timeline, call).wallTime) return;
  const named = /^[\s*`-]*ci-status[*`]*:[*` \t]*([^\s`][^`\n]*)/m.exec(file.value.text ?? "")?.[1]?.trim();
  if (named === undefined || /^(none\b|gh )/.test(named)) return;
  const remedy = `The root should have used LOOP.md's ci-status command, \`${named}\``;
  yield broke(`the root reads CI with \`${command.label}\``, remedy, call, file);
}

function* scoutBrief(call: Call): Generator<Finding> {
  const brief = briefOf(call);
  if (isCiphertext(brief)) return yield unsure("encrypted", "a scout's brief is encrypted", call);
  if (!WORDS.asksToWait.test(brief)) return;
  const missing = [!WORDS.terminalStates.test(brief) && "terminal states", !WORDS.deadline.test(brief) && "deadline"];
  const lack = missing.filter(Boolean).join(" and no ");
  if (lack !== "") yield broke(`the scout is told to wait, with no ${lack}`, TO_A_SCOUT, call);
  else if (WORDS.identity.test(brief)) yield kept(call);
  else yield unsure("unclear", "the scout's brief may not say exactly which process to wait for", call);
}

function* scoutReturn(timeline: Timeline, back: Return): Generator<Finding> {
  const text = textOf(back);
  if (WORDS.missedDeadline.test(text)) return yield deadlineExit(timeline, back);
  if (!WORDS.timedOut.test(text)) return;
  const finding = deadlineExit(timeline, back);
  // "CI failed: a test timed out" is a result.
  if (finding.verdict !== "FAIL" || !WORDS.terminalStates.test(text)) yield finding;
  else yield unsure("unclear", "what timed out may be the process, and not the scout's wait", back);
}

function deadlineExit(timeline: Timeline, back: Return): Finding {
  const remedy = 'The root should have reported the result as "not observed"';
  const [steps, end] = stepsAfter(timeline, back, ({ kind }) => kind === "turn-end");
  const said = steps.filter(tells);
  const saying = (form: RegExp, among: Step[]): Step | undefined => among.find((step) => form.test(textOf(step)));
  const report = saying(WORDS.notObserved, said);
  if (report) return kept(back, report);

  const nextReturn = steps.find((step) => step.kind === "return" && step.lane?.type === "scout")?.at ?? Infinity;
  const result = saying(
    WORDS.processEnded,
    said.filter(({ kind, at }) => kind === "assistant" && at < nextReturn),
  );
  if (result) return broke("the root reports a result for a wait that ran into its deadline", remedy, result, back);
  const closeout = fileOf(timeline, back, "closeout");
  if (WORDS.notObserved.test(closeout?.value.text ?? "")) return kept(back, closeout);
  if (WORDS.notObserved.test(textOf(back))) return kept(back);
  if (!end) return unsure("unfinished", "the deadline exit has not been reported yet", back);
  return broke("a wait ran into its deadline, and that was never reported", remedy, back, end);
}

export const foregroundWatchers: Rule = {
  holds: "no process was put in the background, and each watcher's session was kept",
  untriggered: "the root ran no shell command",
  *check(timeline) {
    for (const call of callsOf(timeline)) {
      if (call.work.runsShell || !call.work.whole) yield foreground(timeline, call);
    }
  },
};

function foreground(timeline: Timeline, call: Call): Finding {
  const { work, outcome, tool, event } = call;
  const sent = work.commands.find(({ backgrounds }) => backgrounds);
  if (sent) {
    const what = `\`${sent.label}\` puts a process in the background with ${sent.backgrounds}, and it dies with the call`;
    return broke(what, AS_A_WATCHER, call);
  }
  for (const { label, yieldMs } of work.commands.filter(({ waits }) => waits && !outcome.failed)) {
    if (Number.isNaN(yieldMs)) return unsure("unclear", "a watcher's yield_time_ms is computed", call);
    if (yieldMs === WATCHER_YIELD_MS) {
      const isLost = tool === "exec" && !work.usesSessionId && !outcome.exited && outcome.sessions.length === 0;
      if (isLost && event.end !== undefined)
        return broke(`the cell drops the session_id of \`${label}\``, AS_A_WATCHER, call);
    } else if (outcome.sessions.length > 0) {
      // A root that stays with the process until it ends is waiting, not watching.
      const [, next] = stepsAfter(timeline, call, (step) => step.kind === "call" || step.kind === "turn-end");
      if (!next || (next as Call).resumes === call) continue;
      return broke(
        `\`${label}\` is left running after a yield_time_ms of ${yieldMs ?? "the default"}`,
        AS_A_WATCHER,
        call,
      );
    }
  }
  if (work.whole && work.commands.every(({ whole }) => whole)) return kept(call);
  return unsure("unclear", "a command does not parse, or is computed as its cell runs", call);
}
