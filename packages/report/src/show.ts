/** One receipt in full, or the intact part of a damaged one. Output comes in pieces: a history can be very long. */
import {
  type Ancestor,
  BadInput,
  describeDamage,
  lineageOf,
  type Receipt,
  type ReceiptHeader,
  type Run,
  salvageReceipt,
} from "#evidence";
import { ancestorJson, findKin } from "./ancestry.js";
import { commandFor, titleOfRun } from "./facts.js";
import { counted } from "./html/page/numbers.js";
import { resultJson } from "./json.js";
import { oneLine, printable } from "./printable.js";
import { causeOf } from "./story/cause.js";
import { excerptOf } from "./story/excerpt.js";
import { indented, inputLines, legendOf, orderLines } from "./terminal/claim.js";
import { lineageLines } from "./terminal/lineage.js";
import { headline, verdictLines } from "./terminal/results.js";
import type { Paint } from "./terminal/style.js";
import { timelineLines } from "./terminal/timeline.js";
import { jsonText, jsonValue } from "./value/json.js";

const SHOWN_EVENTS = 200;

/** A file as far as it is intact. It has a `receipt`, and so a verdict, only if it has no `damage`. */
export interface Opened {
  path: string;
  header: ReceiptHeader;
  runs: Run[];
  lineage: Ancestor[];
  receipt?: Receipt;
  damage?: string;
}

export interface Selection {
  /** One kept run, from 1. */
  run?: number;
  /** Every event, and every kept run unless `run` names one. */
  all?: boolean;
}

export function openReceipt(path: string): Opened {
  const { header, summary, runs, digest, damage } = salvageReceipt(path);
  if (!header) throw new BadInput(describeDamage(path, damage!));
  const { parents } = header;
  const opened = { path, header, runs, lineage: lineageOf(parents, findKin([{ path, digest, parents }])) };
  if (damage) return { ...opened, damage: describeDamage(path, damage) };
  return { ...opened, receipt: { ...header, ...summary!, runs, digest } };
}

/** Verdicts, lineage and timelines. */
export function* showText(opened: Opened, selection: Selection, paint: Paint): Generator<string> {
  const { path, header, runs, lineage, receipt } = opened;
  const chosen = chooseRuns(opened, selection);
  const facts = [
    ...(receipt ? verdictLines({ receipt, path }, paint) : ["This is the intact part of the file. It has no verdict."]),
    "",
    `${paint("faint", "Written:")} ${oneLine(header.createdAt)}`,
    ...(receipt ? [`${paint("faint", "Digest: ")} ${receipt.digest}`] : []),
    ...(receipt ? [`${paint("faint", "Again:  ")} ${commandFor({ receipt, path })}`] : []),
    `${paint("faint", "Lineage:")}${lineage.length === 0 ? " no parents" : ""}`,
    ...indented(lineageLines(lineage, paint)),
  ];
  yield `${[headline(header, receipt?.verdict, paint), ...indented(facts)].join("\n")}\n`;

  const limit = selection.all || !receipt ? Infinity : SHOWN_EVENTS;
  for (const at of chosen) {
    const run = runs[at]!;
    const claims = receipt?.claims.filter((claim) => claim.run === at && claim.verdict !== "PASS") ?? [];
    const cites = claims.flatMap((claim) => claim.cites);
    const race = receipt && raceIn(receipt, at);
    yield `\n  ${paint("strong", titleOfRun(receipt ?? { runs }, at))}${legendOf(cites, race, paint)}\n`;
    const lines = [
      ...inputLines(run, paint),
      ...timelineLines(run, excerptOf(run, claims, limit), cites, paint, race),
      ...claims.flatMap((claim) => orderLines(claim, run)),
    ];
    for (const line of lines) yield `  ${line}\n`;
  }
  const others = runs.length - chosen.length;
  if (others > 0) yield `\n  ${counted(others, "more run is", "more runs are")} kept: add --run N, or --all.\n`;
  else if (chosen.some((at) => runs[at]!.events.length > limit)) yield "\n  Add --all to see every event.\n";
}

/** The two events of a cause, if this is its failing run or its passing one. */
function raceIn(receipt: Receipt, at: number): number[] | undefined {
  const races = receipt.claims.map((claim) => {
    const cause = causeOf(receipt, claim);
    return claim.run === at ? cause?.race : cause?.passing.run === at ? cause.passing.race : undefined;
  });
  return races.find(Boolean);
}

/** The fields of a result, then the lineage and the kept runs, with one event on a line. */
export function* showJson(opened: Opened, selection: Selection): Generator<string> {
  const { path, header, runs, lineage, receipt, damage } = opened;
  const chosen = chooseRuns(opened, { ...selection, all: true });
  const facts = receipt ? resultJson({ receipt, path }) : { name: header.name, receipt: path, seed: header.seed };
  const state = { whole: !damage, error: damage, receiptDigest: receipt?.digest, lineage: lineage.map(ancestorJson) };
  const line = (value: unknown): string => printable(JSON.stringify(value));
  const present = (fields: object): object =>
    Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));

  yield `${jsonText({ ...facts, ...state }).slice(0, -"\n}\n".length)},\n  "kept": [`;
  for (const at of chosen) {
    const { events, ...rest } = runs[at]!;
    yield `${at === chosen[0] ? "" : ","}\n    ${line(jsonValue(present(rest))).slice(0, -1)},"events":[`;
    for (const event of events) yield `${event.id === 0 ? "" : ","}\n      ${line(jsonValue(present(event)))}`;
    yield "\n    ]}";
  }
  yield "\n  ]\n}\n";
}

/** By default: the first run, and those that a failure or a doubt cites. */
function chooseRuns({ path, runs, receipt }: Opened, { run, all }: Selection): number[] {
  if (run !== undefined && run > runs.length) {
    throw new BadInput(`${path}: there is no run ${run}: it keeps ${counted(runs.length, "run")}`);
  }
  if (run !== undefined) return [run - 1];
  const cited = new Set(
    receipt?.claims.map((claim) => claim.verdict !== "PASS" && claim.cites.length > 0 && claim.run),
  );
  return [...runs.keys()].filter((at) => all || !receipt || at === 0 || cited.has(at));
}
