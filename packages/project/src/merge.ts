/** `judge --merge`: the verdict of a whole search, from the receipts of its shards. */
import { BadInput, type Counts, gate, type Receipt, type SearchRange, worst } from "#evidence";
import { lostRun } from "#runner";
import type { Draft } from "./draft.js";
import { type JudgeOptions, judgeReceipt } from "./judge.js";
import { hasChanged } from "./modules/digests.js";
import type { Project } from "./project.js";

export interface Filed {
  path: string;
  receipt: Receipt;
}

interface Shard extends Filed {
  search: SearchRange;
  index: number;
  of: number;
}

const NAMED_SHARDS = 10;

/** Merges each scenario's shards, and writes nothing. Their kept runs are judged by today's claims. */
export async function mergeShards(project: Project, files: readonly Filed[], options: JudgeOptions): Promise<Draft[]> {
  const searches = new Map<string, Shard[]>();
  for (const shard of shardsAmong(files)) {
    const { file, name, mutation } = shard.receipt;
    const key = JSON.stringify([file, name, mutation]);
    const shards = searches.get(key) ?? searches.set(key, []).get(key)!;
    for (const other of shards) checkSameSearch(other, shard);
    shards.push(shard);
  }
  const drafts: Draft[] = [];
  for (const shards of searches.values()) drafts.push(await merge(project, shards, options));
  return drafts;
}

/** A folder also holds the failures from which others were shrunk, and perhaps what was made of the shards before. */
function shardsAmong(files: readonly Filed[]): Shard[] {
  const given = new Set(files.map(({ receipt }) => receipt.digest));
  const parents = files.flatMap(({ receipt }) => receipt.parents);
  const unshrunk = new Set(parents.filter(({ relation }) => relation === "shrunk-from").map(({ digest }) => digest));
  return files.flatMap(({ path, receipt }) => {
    const { search } = receipt;
    if (search?.shard) {
      const [index, of] = search.shard;
      return unshrunk.has(receipt.digest) ? [] : { path, receipt, search, index, of };
    }
    if (receipt.parents.some(({ relation, digest }) => relation !== "shrunk-from" && given.has(digest))) return [];
    throw new BadInput(`${path}: is not a shard's receipt; --merge takes those that "run --shard i/n" wrote`);
  });
}

function checkSameSearch(a: Shard, b: Shard): void {
  const digests = new Map(a.receipt.modules);
  const changed = b.receipt.modules.find(([path, digest]) => (digests.get(path) ?? digest) !== digest);
  const settings: [string, unknown, unknown][] = [
    ["--seed", a.receipt.seed, b.receipt.seed],
    ["--strategy", a.search.strategy, b.search.strategy],
    ["--runs", a.search.planned, b.search.planned],
    ["number of shards", a.of, b.of],
  ];
  const [what, inA, inB] = settings.find(([, one, other]) => one !== other) ?? [];
  if (what === undefined && !changed) return;
  const why = what ? `each needs the same ${what}, and they have ${inA} and ${inB}` : `${changed![0]} differs`;
  throw new BadInput(`${a.path} and ${b.path} are not shards of one search of "${a.receipt.name}": ${why}`);
}

/** One receipt for each shard, in order. A shard that was run twice counts by its worse receipt. */
function inOrder(shards: readonly Shard[]): Shard[] {
  const chosen = new Map<number, Shard>();
  for (const shard of shards) {
    const rival = chosen.get(shard.index)?.receipt;
    if (!rival || worst([gate(rival), gate(shard.receipt)]) !== gate(rival)) chosen.set(shard.index, shard);
  }
  return [...chosen.values()].sort((a, b) => a.index - b.index);
}

async function merge(project: Project, given: readonly Shard[], options: JudgeOptions): Promise<Draft> {
  const present = inOrder(given);
  const { of, search, receipt: first } = present[0]!;
  // The whole search would have stopped at its first failure.
  const failed = present.find(({ receipt: { claims, expectFail } }) =>
    claims.some(({ name, verdict }) => verdict === "FAIL" && name !== expectFail),
  );
  const shards = present.filter(({ index }) => index <= (failed?.index ?? of));
  const indexes = new Set(shards.map(({ index }) => index));
  const missing = Array.from({ length: failed?.index ?? of }, (_, at) => at + 1).filter((at) => !indexes.has(at));

  const notes = [...new Set(shards.flatMap(({ receipt }) => (receipt.runs.length > 0 ? receipt.notes : [])))];
  const runs = shards.flatMap(({ receipt }) => receipt.runs);
  if (missing.length > 0) {
    const more = missing.length > NAMED_SHARDS ? ` and ${missing.length - NAMED_SHARDS} more` : "";
    const list = `${missing
      .slice(0, NAMED_SHARDS)
      .map((index) => `${index}/${of}`)
      .join(", ")}${more}`;
    const message = missing.length === 1 ? `shard ${list} is missing` : `shards ${list} are missing`;
    runs.push(lostRun({ seed: first.seed, index: 0, shrinks: [] }, runs[0]?.clock ?? "virtual", "gap", message));
    if (failed) notes.push(`The whole search might have failed earlier: ${message}.`);
  }

  const lead = failed ?? present.find(({ receipt }) => receipt.verdict === "FAIL") ?? present[0]!;
  const counts = sumOf(shards, missing.length === 0 && !failed && shards.every((each) => each.search.deterministic));
  const draft = await judgeReceipt(project, lead.path, { ...lead.receipt, counts, runs }, options);
  const sourceChanged = shards.some(({ receipt }) => hasChanged(project.root, receipt.modules));
  const parents = shards.map(({ receipt }) => ({ relation: "rejudged-from" as const, digest: receipt.digest }));
  const content = { ...draft.content, parents, notes };
  // Other claims than those that the shards applied have seen only the kept runs.
  if (sourceChanged || options.claims !== undefined) return { ...draft, content, sourceChanged };

  const evidenceFor = (name: string): number =>
    shards.reduce((sum, { receipt }) => sum + (receipt.claims.find((claim) => claim.name === name)?.evidence ?? 0), 0);
  const claims = content.claims.map((claim) => ({ ...claim, evidence: evidenceFor(claim.name) }));
  const whole = { strategy: search.strategy, planned: search.planned, from: 0, to: search.planned };
  return { content: { ...content, claims, counts, search: whole }, searchMs: draft.searchMs, sourceChanged };
}

function sumOf(shards: readonly Shard[], isWhole: boolean): Counts {
  const all = shards.map(({ receipt }) => receipt.counts);
  const sum = (key: "runs" | "schedules" | "faults" | "choices"): number =>
    all.reduce((total, each) => total + each[key], 0);
  const exhausted = isWhole && shards.some(({ search }) => search.end === sum("runs"));
  // Shards do not list their schedules, so all that is known of the distinct ones is the most in any.
  const most = all.reduce((high, { schedules }) => Math.max(high, schedules), 0);
  return {
    runs: sum("runs"),
    schedules: exhausted ? sum("schedules") : most,
    schedulesCapped: (!exhausted && most < sum("schedules")) || all.some(({ schedulesCapped }) => schedulesCapped),
    faults: sum("faults"),
    choices: sum("choices"),
    exhausted,
  };
}
