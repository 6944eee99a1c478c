/** `audit` is `inquest judge` with the protocol's claims, and with the run's files recorded on import. */
import { readFileSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, relative, resolve } from "node:path";
import type { Run } from "inquest";
import { BadInput, type History, judge, onFile, type Result, sha256 } from "inquest/judge";
import { fileState } from "../endings.js";
import type { Model } from "../routes.js";
import { activityOf, describeActivity } from "./activity.js";
import { type Disk, filesOf } from "./files.js";
import { UNOBSERVED } from "./findings.js";
import { Grouping } from "./grouping.js";
import { textOf } from "./steps.js";
import { timelineOf } from "./timeline.js";

export interface AuditOptions {
  out?: string;
  /** The agent types that are allowed, in place of the protocol's. */
  routes?: { type: string; model?: Model | undefined }[];
  /** What the root should run on, in place of the protocol's. */
  root?: Model;
  /** Where the root's working folder is now. */
  repo?: string;
  allowUnobserved?: boolean;
}

const MUST_PASS = ["launch", "turn-ending"];

export async function audit(paths: string[], options: AuditOptions): Promise<Result[]> {
  const { repo, routes, root, out } = options;
  if (repo !== undefined && !onFile(repo, () => statSync(repo)).isDirectory())
    throw new BadInput(`${repo}: is not a folder`);
  const receipt = paths.find((path) => /\.receipt$/i.test(path));
  if (receipt !== undefined && (repo ?? routes ?? root) !== undefined)
    throw new BadInput(`${receipt}: a receipt keeps the routes and files of its own audit: give the rollout instead`);
  const grouping = new Grouping(paths);
  const results = await judge(grouping.judged, {
    claims: "inquest/loop",
    out,
    onImport: (history, path) => complete(history, path, grouping, options),
  });
  return results.map((result) => {
    const { claims, runs } = result.receipt;
    const mustPass = grouping.replaced.has(result.receipt.name) ? [] : MUST_PASS;
    const unobserved = claims.filter(
      ({ name, reason }) => UNOBSERVED.some((each) => each === reason) && !mustPass.includes(name),
    );
    const tolerated = options.allowUnobserved ? unobserved.map(({ name }) => name) : undefined;
    return { ...result, tolerated, extra: { activity: (runs[0] && activityOf(timelineOf(runs[0]))) ?? null } };
  });
}

function complete({ format, run, notes }: History, path: string, grouping: Grouping, options: AuditOptions): void {
  const { routes = [], root, repo } = options;
  if (format !== "Codex rollout") throw new BadInput(`${path}: is a ${format} file, not a Codex rollout`);
  const spoken = run.events.filter(({ name }) => name === "session" || name === "operator");
  const { launches, cwd } = timelineOf({ events: spoken });
  const disk = diskOf(cwd, repo);
  for (const launch of launches) {
    for (const file of filesOf({ ...launch, line: launch.event.start, message: textOf(launch) }, cwd, disk)) {
      record(run, "file", file);
      if (file.role === "standing" && file.type === "missing") {
        notes.push(`The Standing file ${file.path} is not at hand, so its digest was not checked.`);
      }
    }
  }
  if (routes.length > 0)
    record(
      run,
      "routes",
      routes.map(({ type }) => type),
    );
  const models = [...routes, { type: "/root", model: root }].flatMap(({ type, model }) =>
    model ? [[type, model]] : [],
  );
  if (models.length > 0) record(run, "models", Object.fromEntries(models));
  const lanes = grouping.lanesOf(path, run);
  for (const lane of lanes) record(run, "lane", lane);
  if (lanes.length > 0) notes.push(`Rollouts of its lanes that were read with it: ${lanes.length}.`);
  const activity = activityOf(timelineOf(run));
  if (activity) notes.push(...describeActivity(activity));
}

/** Adds an event after the transcript's last line. */
function record({ events, endTime: time }: Run, name: string, value: unknown): void {
  const known = events.at(-1)?.actor === "audit" ? events.slice(-1) : events;
  const start = known.reduce((last, event) => Math.max(last, event.start, ("end" in event && event.end) || 0), 0) + 1;
  events.push({ kind: "observation", id: events.length, name, actor: "audit", time, start, value });
}

function diskOf(cwd: string, repo: string | undefined): Disk {
  const moved = (path: string): string => {
    const within = relative(cwd, path);
    return repo === undefined || within.startsWith("..") || isAbsolute(within) ? path : join(resolve(repo), within);
  };
  /** The paths come from the transcript, perhaps from another machine: what cannot be read is not at hand. */
  const atHand = <T>(read: () => T): T | undefined => {
    try {
      return read();
    } catch {
      return undefined;
    }
  };
  return {
    entry: (path) => atHand(() => fileState(moved(path))),
    content: (path) =>
      atHand(() => {
        const real = realpathSync(moved(path));
        const state = fileState(real);
        return state?.type === "file" ? { ...state, sha256: sha256(readFileSync(real)) } : undefined;
      }),
  };
}
