/** Starts the programs of one service and its stores. Each ends with the service, or with this process. */
import { createReadStream } from "node:fs";
import { createRequire } from "node:module";
import { findProgram, freePort, Life, missingProgram, scratch } from "#drivers";
import { BadInput } from "#evidence";
import type { World } from "#runner";

export type Command = readonly string[];
export type Environment = Record<string, string | undefined>;

export interface Launch {
  cwd: string;
  env?: Environment;
  uid?: number;
  gid?: number;
  /** How to get the program, if it is missing. */
  install?: string;
  /** A file for its standard input. */
  input?: string;
}

/** A message shows this much of a program's output. */
const QUOTED_LINES = 20;
const QUOTED_CHARACTERS = 3000;
const POLL_MS = 20;

export class Program {
  readonly life: Life;
  /** Both of its streams, in the order of their arrival. */
  readonly #lines: Buffer[] = [];

  constructor(
    /** What messages call it. */
    readonly title: string,
    [command, ...args]: Command,
    { install, input: _input, ...launch }: Launch,
    own: (pid: number) => () => void,
    onExit: () => void,
  ) {
    const env = { ...process.env, ...launch.env };
    const program = findProgram(command!, env["PATH"] ?? "", launch.cwd);
    if (!program) throw new Error(`${title} cannot start: ${missingProgram(command!, install)}`);
    const onLine = (_stream: unknown, line: Buffer): void => {
      if (this.#lines.push(line) > QUOTED_LINES) this.#lines.shift();
    };
    this.life = new Life({ ...launch, program, args, argv0: command, env, unref: true, own, onLine, onExit });
    if (this.life.failure) throw new Error(`${title} cannot start: check who may run ${program}, and its interpreter`);
  }

  /** How it ended, such as `ended with code 1`, if it has. */
  get ending(): string | undefined {
    const { exit } = this.life;
    return exit && `ended with ${exit.signal ?? `code ${exit.code}`}`;
  }

  /** Says what is wrong with it, and shows its last output. */
  explain(trouble: string): string {
    const output = Buffer.concat(this.#lines).toString().trimEnd().slice(-QUOTED_CHARACTERS);
    return `${this.title} ${trouble}. ${output ? `Its last output:\n${output}` : "It printed nothing."}`;
  }

  /** Waits until `lack` returns nothing, or throws. Until then it says what is missing, for the message. */
  async ready(lack: () => Promise<string | undefined>, timeout: number): Promise<void> {
    const deadline = performance.now() + timeout;
    for (let missing = await lack(); missing !== undefined; missing = await lack()) {
      if (this.ending) throw new Error(this.explain(`${this.ending} before it was ready`));
      if (performance.now() > deadline)
        throw new Error(this.explain(`was not ready in ${timeout / 1000} s: ${missing}`));
      await this.life.change(POLL_MS);
    }
  }
}

/** Make it inside `world.once`. */
export class Programs {
  readonly #running = new Set<Program>();
  readonly #closers: (() => unknown)[] = [];

  constructor(
    private readonly world: World,
    private readonly cwd: string,
  ) {}

  /** Loads a store's client from the service's own packages, or the project's. */
  load<T>(name: string, feature: string): T {
    const require = createRequire(import.meta.url);
    let path: string;
    try {
      path = require.resolve(name, { paths: [this.cwd, process.cwd()] });
    } catch {
      throw new Error(`${feature} needs the package ${name}. Install it with: npm install --save-dev ${name}`);
    }
    return require(path) as T;
  }

  folder(label: string): string {
    return scratch(this.world, label);
  }

  port(): Promise<number> {
    return freePort(this.world);
  }

  secret(text: string): string {
    return this.world.secret(text);
  }

  start(title: string, command: Command, launch: Launch, onExit = (): void => undefined): Program {
    const program = new Program(title, command, launch, (pid) => this.world.driver.ownProcessGroup(pid), onExit);
    this.#running.add(program);
    return program;
  }

  /** Runs a command to its end. It must succeed. */
  async run(title: string, command: Command, launch: Launch, Failure: new (text: string) => Error = Error) {
    const program = this.start(title, command, launch);
    const { stdin } = program.life.child;
    if (launch.input) createReadStream(launch.input).pipe(stdin);
    else stdin.end();
    await program.life.ended();
    await this.stop(program);
    if (program.life.exit!.code !== 0) throw new Failure(program.explain(program.ending!));
  }

  /** The same, where a failure is the fault of what the user gave. */
  runOnInput(title: string, command: Command, launch: Launch): Promise<void> {
    return this.run(title, command, launch, BadInput);
  }

  async stop(program: Program): Promise<void> {
    await program.life.stop();
    this.#running.delete(program);
  }

  atClose(close: () => unknown): void {
    this.#closers.push(close);
  }

  async close(): Promise<void> {
    // Everything is signalled before the first wait, since this process may be about to die.
    void Promise.allSettled(this.#closers.splice(0).map(async (close) => close()));
    await Promise.all([...this.#running].map((program) => this.stop(program)));
  }
}
