/** `replay` for the receipt of a test: its runner is started again, for that one test. */
import { join, resolve } from "node:path";
import { BadInput, type Receipt, readReceipt } from "#evidence";
import { type Draft, hasChanged, type Project, trustedPath } from "#project";
import { shellWord } from "#report";
import { type Job, REPLAY } from "./channel.js";
import { jestProgram, type Launch, launch, vitestWith } from "./launch.js";
import type { LeftOut } from "./left-out.js";
import { placeOf, type TestPlace } from "./test-receipt.js";

const exactly = (title: string): string => `^${title.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")}$`;

function runnerFor({ root, debugPort }: Project, path: string, receipt: Receipt, place: TestPlace): Launch {
  const within = (file: string): string => join(root, trustedPath(root, file, path));
  const file = within(receipt.file ?? "");
  const { runner, isCall, titles, vitest = {} } = place;
  const pattern = isCall && titles.length > 0 ? [`--testNamePattern=${exactly(titles.join(" "))}`] : [];
  if (runner === "node") return { args: [...titles.map((title) => `--test-name-pattern=${exactly(title)}`), file] };
  // A test that calls `explore` holds the whole replay, and must outlast a pause in the debugger.
  const testTimeout = debugPort === undefined ? vitest.testTimeout : 2 ** 31 - 1;
  if (runner === "jest") {
    const timeout = testTimeout === undefined ? [] : [`--testTimeout=${testTimeout}`];
    return {
      args: [jestProgram(root), "--runInBand", "--coverage=false", ...timeout, ...pattern, "--runTestsByPath", file],
    };
  }
  const settings = {
    root: vitest.root && within(vitest.root),
    config: vitest.config && within(vitest.config),
    mode: vitest.mode,
    project: vitest.project,
    globals: vitest.globals,
    environment: vitest.environment,
    testTimeout,
  };
  const flags = Object.entries(settings).flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`));
  return vitestWith(root, [file, ...flags, ...pattern], !isCall);
}

/** Runs the test under the schedules of the receipt at `path`. With `needsGreen`, only if it first passes in plain order. */
export async function tryReplay(
  project: Project,
  path: string,
  receipt: Receipt,
  needsGreen: boolean,
  place = placeOf(path, receipt),
): Promise<Draft | Omit<LeftOut, "name">> {
  const { name } = receipt;
  const { root, debugPort } = project;
  const { after = [], delay } = place;
  const job: Job = { kind: "replay", receipt: resolve(path), name, after, needsGreen, debugPort, delay };
  const how = {
    ...runnerFor(project, path, receipt, place),
    cwd: root,
    env: place.isCall ? { [REPLAY]: job.receipt } : {},
  };
  let ended: Draft | Omit<LeftOut, "name"> | undefined;
  let trouble: string | undefined;
  const lastWords = await launch(project, how, job, (line) => {
    if (line.kind === "ended") trouble ??= line.message;
    if (line.kind === "left-out" && line.name === name) ended = line;
    // Two tests that call `explore` may have one name. Both are replayed, and the other's PASS must not hide the FAIL.
    if (line.kind !== "result" || (ended && "content" in ended && ended.content.verdict === "FAIL")) return;
    const { digest: _digest, ...content } = readReceipt(line.receipt);
    const sourceChanged = hasChanged(root, receipt.modules);
    ended = { content: { ...content, settings: { test: place } }, searchMs: line.searchMs, sourceChanged };
  });
  return ended ?? { reason: "not-run", message: trouble ?? (lastWords || undefined) };
}

/** Replays the receipt of a test, which was read from `path`, and writes nothing. */
export async function replayTest(project: Project, path: string, receipt: Receipt): Promise<Draft> {
  const ended = await tryReplay(project, path, receipt, false);
  if ("content" in ended) return ended;
  const { runner, isCall } = placeOf(path, receipt);
  const why = project.interrupted ? "interrupted" : (ended.message ?? ended.reason);
  const remedy = isCall ? `\nTo start it your own way, set ${REPLAY}=${shellWord(path)} for your test command.` : "";
  throw new BadInput(`${path}: ${runner} did not replay the test "${receipt.name}": ${why}${remedy}`);
}
