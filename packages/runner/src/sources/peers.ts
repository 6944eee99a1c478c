/**
 * Child processes, threads and message ports. Each exit or message is a step, and so is a child's output.
 *
 * A peer works in real time. So that a run does not depend on its pace, waiting for it is a step too: others may go
 * first, and once it is taken nothing else goes until the peer has answered, or has outlasted its patience.
 */
import { busier, type Status, type StepSource } from "../kernel/source.js";
import { Step, type Work } from "../kernel/step.js";
import type { Arrival, PeerGate } from "../node/peers.js";
import { listeningTime } from "../node/real.js";
import { Completion } from "./completion.js";
import { PATIENCE_MS, RealWork } from "./real-work.js";
import { activeRun, isScheduled, type RunContext, type Scope, virtualScope } from "./scope.js";
import { reportUnscheduled } from "./unscheduled.js";
import { UserLines } from "./user-lines.js";

/** A child's output is one step up to a pause this long, so that its steps do not depend on how a pipe cuts it. */
const PAUSE_MS = 50;

/** A thread that was woken through shared memory owes no answer. For this long, no timer may pass one that it gives. */
const NUDGE_MS = 5000;

export const peerGate: PeerGate = {
  started(peer, kind, title, pipes) {
    const scope = virtualScope();
    scope?.run.source(Peers).inboxOf(peer, kind, scope).start(scope, title, pipes);
  },
  asked(peer, kind, isNear) {
    const scope = virtualScope();
    const inbox = scope?.run.source(Peers).inboxOf(peer, kind, scope);
    if (isNear) inbox?.askNear(scope!);
    else inbox?.ask(scope!);
  },
  nudged(thread) {
    const scope = virtualScope();
    scope?.run.source(Peers).inboxOf(thread, "worker", scope).nudge();
  },
  arrived: (peer, what, deliver) => inboxes.get(peer)?.arrive(what, deliver) ?? false,
  soon: () => virtualScope()?.run.source(RealWork).soon(),
  taken: (peer) => inboxes.get(peer)?.answered(),
  loading: () => virtualScope()?.run.source(RealWork).begin(Infinity),
  unscheduled(what) {
    const scope = virtualScope();
    if (!scope) return;
    scope.run.source(RealWork).soon();
    reportUnscheduled(scope, what, scope.run.recorder.callerLine());
  },
};

/** The present run's. */
const inboxes = new WeakMap<object, Inbox>();

class Peers implements StepSource {
  readonly #inboxes = new Map<object, Inbox>();
  children = 0;

  constructor(readonly run: RunContext) {}

  inboxOf(peer: object, kind: string, scope: Scope): Inbox {
    if (!this.#inboxes.has(peer)) this.#inboxes.set(peer, new Inbox(this, kind, scope));
    inboxes.set(peer, this.#inboxes.get(peer)!);
    return this.#inboxes.get(peer)!;
  }

  status(): Status {
    let status: Status = "quiet";
    for (const inbox of this.#inboxes.values()) status = busier(status, inbox.status());
    return status;
  }

  close(): void {
    for (const [peer, inbox] of this.#inboxes) {
      inboxes.delete(peer);
      inbox.close();
    }
  }
}

interface Held {
  what: Arrival;
  deliver(): void;
}

class Inbox implements Work {
  readonly mortal = false;
  #input: string[] = [];
  /** Those who have sent something, and have had no answer. */
  readonly #askers: Scope[] = [];
  /** The phase that started it, while it runs. One from `setup` is a server, which the actors do not wait for. */
  #startedIn: RunContext["phase"] | undefined;
  #openPipes = 0;
  /** The step of waiting for it, until that is taken. */
  #waiting: Step | undefined;
  #patientUntil = 0;
  #nudgedUntil = 0;
  #lastArrival = 0;
  readonly #held: Held[] = [];
  readonly #offered = new Set<Completion>();
  #last: Step | undefined;

  constructor(
    private readonly peers: Peers,
    private readonly kind: string,
    private scope: Scope,
  ) {}

  start(scope: Scope, title: string, pipes: number): void {
    this.#input = [title];
    this.#startedIn = scope.run.phase;
    this.#openPipes = pipes;
    if (this.kind === "child") this.peers.children++;
    this.#expect(scope);
  }

  ask(scope: Scope): void {
    // Bytes have no bounds, so whatever a child prints answers all that it was sent.
    if (this.kind !== "child" || this.#askers.length === 0) this.#askers.push(scope);
    this.#expect(scope);
  }

  /** A message to this very thread comes in the next turn of the loop, if it has a listener. */
  askNear(scope: Scope): void {
    this.#locate(scope);
    scope.run.source(RealWork).soon();
  }

  nudge(): void {
    this.#nudgedUntil = listeningTime() + NUDGE_MS;
  }

  answered(): void {
    this.#askers.shift();
  }

  arrive(what: Arrival, deliver: () => void): boolean {
    if (this.scope.run !== activeRun()) return false;
    if (what === "end") this.#openPipes--;
    if (what === "exit") [this.#startedIn, this.#nudgedUntil] = [undefined, 0];
    this.#lastArrival = listeningTime();
    this.#held.push({ what, deliver });
    this.scope.run.kernel.changed();
    return true;
  }

  /** Takes the step of waiting for it. */
  fire(): void {
    this.#waiting = undefined;
    this.#patientUntil = listeningTime() + PATIENCE_MS;
  }

  dropped(): void {
    this.#waiting = undefined;
  }

  status(): Status {
    const held = this.#held;
    if (this.#waiting) return "waiting";
    if (held.length > 0) {
      const now = listeningTime();
      const isWhole = held.some(({ what }) => what === "message" || (what === "exit" && this.#openPipes === 0));
      const hasOutput = held.some(({ what }) => what !== "end");
      const goesOn = (!hasOutput || now - this.#lastArrival < PAUSE_MS) && now < this.#patientUntil;
      if (!isWhole && goesOn) return "working";
      this.#release();
    }
    if (this.#askers.length === 0 && this.#startedIn !== this.scope.run.phase)
      return listeningTime() < this.#nudgedUntil ? "waiting" : "quiet";
    return listeningTime() < this.#patientUntil && this.#offered.size === 0 ? "working" : "waiting";
  }

  close(): void {
    for (const completion of this.#offered) completion.fire();
    for (const { deliver } of this.#held.splice(0)) deliver();
  }

  #locate(scope: Scope): void {
    const { recorder } = scope.run;
    this.scope = recorder.locates ? { ...scope, source: scope.run.source(UserLines).here() ?? scope.source } : scope;
    scope.act?.markEffect();
    scope.run.didIo = true;
  }

  #expect(scope: Scope): void {
    const { task, run } = scope;
    this.#locate(scope);
    if (this.#waiting) return;
    if (!isScheduled(scope)) return void (run.phase === "actors" && this.fire());
    const name = `${this.kind}.wait`;
    this.#waiting = new Step(task, "call", name, task.nth(name), this);
    this.#waiting.isIo = true;
    run.kernel.offer(this.#waiting);
  }

  /** Offers what has come: all the output as one step, then each message, then the exit. */
  #release(): void {
    const held = this.#held.splice(0);
    const of = (...kinds: Arrival[]): Held[] => held.filter(({ what }) => kinds.includes(what));
    const hasOutput = of("output").length > 0;
    if (hasOutput) this.#offer("output", of("output", "end"));
    for (const message of of("message")) this.#offer("message", [message]);
    const rest = hasOutput ? of("exit") : of("end", "exit");
    if (rest.length > 0) this.#offer(of("exit").length > 0 ? "exit" : "output", rest);
  }

  #offer(what: Arrival, held: Held[]): void {
    const { run } = this.scope;
    const scope = (what === "exit" ? this.#askers.splice(0)[0] : this.#askers.shift()) ?? this.scope;
    const deliver = (): void => {
      for (const each of held) each.deliver();
      if (run.phase !== "ended") run.source(RealWork).soon();
    };
    // A child that has spoken may now be waiting for us, so it is not waited for again.
    if (this.#askers.length === 0) this.#patientUntil = 0;
    if (!isScheduled(scope) && this.#offered.size === 0) return deliver();
    const completion = new Completion(
      { ...scope, source: this.scope.source },
      `${this.kind}.${what}`,
      this.#input,
      false,
    );
    // One child's signal makes Node collect all that have ended, perhaps before their pipes are read.
    const overtakes = what === "exit" && this.peers.children > 1 && this.#last?.choice.name === "child.output";
    if (!overtakes) completion.step.after = this.#last;
    // Node looks at its ports after the thread pool, so a message can come in the very poll in which it was sent.
    if (what === "message" && this.kind !== "child") completion.step.askedIn = 0;
    this.#last = completion.step;
    this.#offered.add(completion);
    completion.offer(() => {
      this.#offered.delete(completion);
      deliver();
    });
  }
}
