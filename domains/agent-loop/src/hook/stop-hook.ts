/** The hook as a process. Codex holds the turn on exit code 2 with a reason on stderr, and on nothing else. */
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { type RolloutBase, rolloutBases, type RolloutEntry, rolloutEntry, type RolloutSession } from "inquest/rollout";
import { fileState } from "../endings.js";
import { decide, type Decision, NO_MEMORY, type StopRequest } from "./decide.js";
import { defaultStateFolder, StateFolder } from "./state-folder.js";
import { ARMING_TEXTS, CALL_TEXTS, Tail } from "./tail.js";

const HOLD = 2;

interface Input extends StopRequest {
  session_id: string;
  transcript_path?: string | null;
}

/** Answers one Stop event from stdin. No fault may trap the root, so not even a bad flag gives exit code 2. */
export async function stopHook(args: string[]): Promise<void> {
  try {
    const { values } = parseArgs({ args, options: { state: { type: "string" } } });
    const decision = answer(inputOf(await text(process.stdin)), values.state ?? defaultStateFolder());
    if (decision.hold) {
      console.error(decision.reason);
      process.exitCode = HOLD;
    } else if (decision.because === "gave-up") warn(decision.incident);
  } catch (error) {
    const cause = String((error as Error).message).replace(/\p{Cc}/gu, " ");
    console.error(`inquest-loop stop-hook failed, so the turn may end: ${cause}`);
  }
}

/** Codex shows this to the operator. */
const warn = (systemMessage: string): void => console.log(JSON.stringify({ systemMessage }));

function armingEntriesOf({ path, end }: RolloutBase): RolloutEntry[] {
  const tail = new Tail(path, undefined);
  const entries = [...tail.lines(ARMING_TEXTS)].flatMap((line) => rolloutEntry(line) ?? []);
  tail.close();
  return entries.filter(({ line }) => (line.ordinal ?? 0) < end);
}

function inputOf(stdin: string): Input {
  const input = JSON.parse(stdin) as Partial<Input> | null;
  if (typeof input !== "object" || input === null || Array.isArray(input)) throw new Error("stdin is not an object");
  return { ...input, session_id: String(input.session_id), cwd: input.cwd ?? process.cwd() };
}

function answer(input: Input, folder: string): Decision {
  // A lane may share its root's session, and must not reset the root's count.
  if (input.agent_id) return decide(input, NO_MEMORY, { newLines: [], inherited: () => [], fileState })[0];
  if (!input.transcript_path) return { hold: false, because: "no-launch" };

  const { session_id } = input;
  const transcript = resolve(input.cwd, input.transcript_path);
  const state = new StateFolder(folder, `${session_id}\n${transcript}`);
  const saved = state.load();
  const tail = new Tail(transcript, saved?.bookmark);
  // The count outlives a transcript that is replaced, or replacing it at each stop would hold the root for ever.
  const known = tail.resumed ? saved!.memory : { ...NO_MEMORY, holds: saved?.memory.holds ?? 0 };
  // Only calls since the last hold are work, and they matter only while there is a count to reset.
  const newLines = tail.lines(tail.resumed && known.holds > 0 ? [...ARMING_TEXTS, ...CALL_TEXTS] : ARMING_TEXTS);
  let lost: string | undefined;
  const inherited = (session: RolloutSession): Iterable<RolloutEntry> => {
    const { bases, missing } = rolloutBases(transcript, session);
    lost = missing;
    return bases.flatMap(armingEntriesOf);
  };
  const [decision, memory] = decide(input, known, { newLines, inherited, fileState });
  if (lost !== undefined && !memory.arming.launch) {
    warn(`This session continues the rollout ${lost}, which was not found. If it is a loop's root, launch it again.`);
  }
  // A hold that cannot be counted could go on for ever, so it is saved before it is given.
  state.save({ bookmark: tail.close(), memory });
  if ("incident" in decision) {
    state.recordIncident({ time: new Date().toISOString(), session_id, transcript, incident: decision.incident });
  }
  return decision;
}
