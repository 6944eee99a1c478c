import { statSync } from "node:fs";
import { constants } from "node:os";
import { resolve } from "node:path";
import { BadInput, checkOptionNames, messageOf, needProcessGroups } from "#evidence";
import type { Driver, World } from "#runner";
import { type Exit, Life } from "./life.js";
import { findProgram, missingProgram } from "./program.js";
import { describeReadiness, type Readiness, untilReady } from "./readiness.js";
import { Transcript } from "./transcript.js";

export interface SpawnOptions {
  cwd?: string;
  /** Added to this process's environment. `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  /** The user and group to run as, which only root may choose. */
  uid?: number | undefined;
  gid?: number | undefined;
  /** The command line that installs the program, shown if it is missing. */
  install?: string;
  /** `false` keeps a talkative server's output out of the receipt. */
  recordOutput?: boolean;
  /** Sent at the end in place of `SIGKILL`, which follows after 1.5 s. */
  stopSignal?: NodeJS.Signals;
}

const OPTIONS = "cwd env uid gid install recordOutput stopSignal".split(" ");

/**
 * Starts a program in a process group of its own, with no shell. It is killed, with all that it started, after the run
 * or, inside `world.once`, with the resource.
 */
export function spawn(
  world: World,
  name: string,
  command: string,
  args: readonly string[] = [],
  options: SpawnOptions = {},
): Process {
  if (typeof name !== "string" || typeof command !== "string" || !Array.isArray(args))
    throw new BadInput("spawn() needs the world, a name, a command and a list of arguments, in that order");
  needProcessGroups(`spawn("${name}")`);
  checkOptionNames(`spawn("${name}")`, options, OPTIONS);
  if (options.stopSignal !== undefined) checkSignal(name, options.stopSignal);
  return new Process(world.driver, name, command, args.map(String), options);
}

function checkSignal(name: string, signal: string): void {
  if (!Object.hasOwn(constants.signals, signal)) throw new BadInput(`"${name}": there is no signal "${signal}"`);
}

/** A running program. `pause`, `resume`, `signal`, `kill` and `restart` are recorded as faults. */
export class Process {
  readonly #driver: Driver;
  readonly #transcript: Transcript;
  readonly #start: () => Life;
  readonly #cwd: string;
  #life: Life;
  /** What was first waited for, which is what `restart` waits for. */
  #readiness: Readiness | undefined;
  #isOver = false;
  /** The end of the run is what ended it, so its exit is no evidence. */
  #wasStopped = false;

  constructor(
    driver: Driver,
    readonly name: string,
    command: string,
    args: string[],
    { uid, gid, install, recordOutput = true, stopSignal, ...options }: SpawnOptions,
  ) {
    const transcript = (this.#transcript = new Transcript((this.#driver = driver), name));
    const cwd = (this.#cwd = resolve(options.cwd ?? "."));
    const env = { ...process.env, ...options.env };
    driver.findSecrets(options.env);
    const unref = driver.shared;
    if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new BadInput(`"${name}": ${cwd} is no folder`);
    const program = findProgram(command, env["PATH"] ?? "", cwd) ?? driver.giveUp(missingProgram(command, install));

    this.#start = () => {
      transcript.did("start", { command, args });
      try {
        return driver.outside(
          () =>
            new Life({
              program,
              args,
              argv0: command,
              cwd,
              env,
              uid,
              gid,
              unref,
              own: (pid) => driver.ownProcessGroup(pid),
              onLine: (stream, line) => void (recordOutput && transcript.heard(stream, line)),
              onExit: (exit) => void (this.#wasStopped || transcript.heard("exit", exit)),
            }),
        );
      } catch (error) {
        return driver.giveUp(`${command} could not be started: ${messageOf(error)}`);
      }
    };
    this.#life = this.#start();
    driver.defer(async () => {
      this.#isOver = true;
      this.#wasStopped = this.running;
      await driver.hold(driver.outside(() => this.#life.stop(stopSignal)));
      transcript.release();
    });
    if (this.#life.failure) driver.giveUp(`${command} could not be started: check its interpreter, and who may run it`);
  }

  /** It changes with each restart. */
  get pid(): number {
    return this.#life.child.pid!;
  }

  /** A paused process counts as running. */
  get running(): boolean {
    return this.#life.running;
  }

  /** What it has printed since it last started: at least the last mebibyte. */
  get stdout(): string {
    return this.#life.outputs.stdout.text;
  }

  get stderr(): string {
    return this.#life.outputs.stderr.text;
  }

  /** Waits for a line, a file, a port or a check. Resolves with the line, if there is one. */
  async ready(readiness: Readiness): Promise<string> {
    describeReadiness(this.name, readiness);
    this.#readiness ??= readiness;
    const sighting = await this.#waitFor(() => untilReady(this.#life, this.name, this.#cwd, readiness));
    if (sighting?.bytes) this.#transcript.releaseThrough(sighting.stream, sighting.bytes);
    return sighting?.text ?? "";
  }

  /** Waits for it to end. */
  async exited(): Promise<Exit> {
    const life = this.#life;
    await this.#waitFor(() => life.ended());
    this.#transcript.release();
    return life.exit!;
  }

  /** Writes to its standard input. */
  write(data: string | Uint8Array): void {
    const { stdin } = this.#life.child;
    if (!this.running || !stdin.writable) throw new Error(`${this.name} no longer reads its input`);
    this.#transcript.did("stdin", Buffer.from(data));
    this.#driver.outside(() => stdin.write(data));
  }

  /** Closes its standard input. */
  end(): void {
    this.#driver.outside(() => this.#life.child.stdin.end());
  }

  /** Signals its process group. */
  signal(signal: NodeJS.Signals): void {
    checkSignal(this.name, signal);
    this.#strike("signal", signal, signal);
  }

  pause(): void {
    this.#strike("pause", "SIGSTOP");
  }

  resume(): void {
    this.#strike("resume", "SIGCONT");
  }

  /** Kills it and all that it started, as a crash would. */
  async kill(): Promise<void> {
    this.#strike("kill", "SIGKILL");
    await this.#driver.hold(this.#driver.outside(() => this.#life.stop()));
    this.#transcript.release();
  }

  /** Starts it again, after killing it if it still runs, and waits for what `ready` first waited for. */
  async restart(): Promise<void> {
    const life = this.#life;
    await this.kill();
    if (this.#isOver) return;
    // Of two restarts at once, only the first starts a process.
    if (this.#life === life) {
      this.#transcript.fault("restart");
      this.#life = this.#start();
    }
    if (this.#readiness) await this.ready(this.#readiness);
  }

  /** A signal that reached nothing is no fault. */
  #strike(fault: string, signal: NodeJS.Signals, value?: unknown): void {
    const wasRunning = this.running;
    if (this.#life.signal(signal) && wasRunning) this.#transcript.fault(fault, value);
  }

  /** While the system is being set up, nothing else has a step to take, and the clock must stand. */
  #waitFor<T>(work: () => Promise<T>): Promise<T> {
    const driver = this.#driver;
    if (driver.phase !== "actors") return driver.hold(driver.outside(work));
    return driver.wait(driver.outside(work)).finally(() => driver.yield(`${this.name}.wait`));
  }
}
