import { delegationIn, headerOf } from "./reading/wording.js";
import { fieldsOf, INTERRUPT, WATCHER_YIELD_MS } from "./reading/work.js";
import { type Call, type InFlight, type Lane, outputOf } from "./steps.js";

const SPAWNED = /^\s*\{[^]*?"(?:task_name|agent_id)"\s*:\s*"([^"]+)"/;

/** The agents that a `list_agents` call shows at work, the root aside. */
export function listedRunning(call: Call): string[] | undefined {
  try {
    const { agents } = JSON.parse(outputOf(call)) as { agents: { agent_name: string; agent_status: unknown }[] };
    const running = agents.filter(({ agent_status }) => agent_status === "running" || agent_status === "pending_init");
    return running.map(({ agent_name }) => String(agent_name)).filter((name) => name !== "/root");
  } catch {
    return undefined;
  }
}

/** Follows lanes and watchers through a transcript. `now` is replaced and never changed, so a step can keep it. */
export class Tracker {
  now: InFlight = { lanes: [], watchers: [] };
  readonly #lanes = new Map<string, Lane>();

  /** A lane's turn has ended. */
  returned(from: string): Lane | undefined {
    const lane = this.#find(from);
    this.#setLive(lane, false);
    return lane;
  }

  called(call: Call): void {
    this.#watch(call);
    if (call.tool === "spawn_agent") return this.#spawn(call);
    if (call.tool === "list_agents") return this.#list(call);
    if (!/^(followup_task|send_input|send_message|interrupt_agent|close_agent)$/.test(call.tool)) return;

    const { target, id } = fieldsOf(call.event.input);
    call.lane = this.#find(String(target ?? id));
    const refused = /^(?!\s*\{).*\b(failed|not found|limit reached|error|invalid|unknown)\b/i.test(outputOf(call));
    if (refused) call.outcome = { ...call.outcome, failed: true };
    else if (call.tool !== "send_message") this.#setLive(call.lane, /^(followup_task|send_input)$/.test(call.tool));
  }

  #spawn(call: Call): void {
    const path = SPAWNED.exec(outputOf(call))?.[1];
    if (path === undefined) {
      if (call.event.end !== undefined) call.outcome = { ...call.outcome, failed: true };
      return;
    }
    const { task_name, agent_type, message } = fieldsOf(call.event.input);
    const brief = typeof message === "string" ? message : "";
    const { id, task } = headerOf(brief);
    const name = typeof task_name === "string" ? task_name : path;
    const names = [path, name, id, task].filter((each) => each !== undefined);
    const type = String(agent_type ?? "default");
    this.#setLive(this.#lanes.get(path), false);
    call.lane = { path, name, task, names, type, delegation: delegationIn(brief), spawn: call };
    this.#lanes.set(path, call.lane);
    this.#setLive(call.lane, true);
  }

  /** A listing is the harness's own word, and corrects ours. One for a prefix speaks only of a part. */
  #list(call: Call): void {
    const running = listedRunning(call);
    const prefix = fieldsOf(call.event.input)["path_prefix"] ?? "/root";
    if (!running || prefix !== "/root") return;
    this.now = { ...this.now, lanes: running.flatMap((path) => this.#lanes.get(path) ?? []) };
  }

  #watch(call: Call): void {
    const { work, outcome } = call.resumes?.tool === "exec" ? call.resumes : call;
    let { watchers } = this.now;
    for (const { session, chars } of work.keystrokes) {
      const stops = chars.includes(INTERRUPT);
      if (stops && session === undefined) watchers = watchers.map((each) => ({ ...each, mayBeStopped: true }));
      else if (stops || (outcome.exited && !outcome.sessions.includes(session!))) {
        watchers = watchers.filter((each) => each.session !== session);
      }
    }
    const started = work.commands.filter((each) => each.waits || (each.yieldMs === WATCHER_YIELD_MS && !each.gate[0]));
    const fresh = outcome.sessions.filter((session) => !watchers.some((each) => each.session === session));
    const added = [...new Set(fresh)].slice(0, started.length);
    if (added.length > 0) {
      watchers = [...watchers, ...added.map((session, at) => ({ session, label: started[at]!.label, start: call }))];
    }
    if (watchers !== this.now.watchers) this.now = { ...this.now, watchers };
  }

  #find(name: string): Lane | undefined {
    return this.#lanes.get(name) ?? this.#lanes.get(`/root/${name}`);
  }

  #setLive(lane: Lane | undefined, live: boolean): void {
    const { lanes } = this.now;
    if (!lane || lanes.includes(lane) === live) return;
    this.now = { ...this.now, lanes: live ? [...lanes, lane] : lanes.filter((each) => each !== lane) };
  }
}
