/** `node:fs`. Each system call is an effect and a reply. */
import { closeSync } from "node:fs";
import { constants } from "node:os";
import { dirname } from "node:path";
import type { Access, Outcome } from "#evidence";
import type { StepSource } from "../kernel/source.js";
import type { Task } from "../kernel/task.js";
import { fdOf, type FileCall, type FileGate, type SystemCall } from "../node/files.js";
import { FileCopy } from "./file-copy.js";
import { ENTRY_CHANGES, FileTimes } from "./file-times.js";
import { RealWork } from "./real-work.js";
import { ScheduledCall, type Strike } from "./scheduled-call.js";
import { capture, isDead, isScheduled, outside, type RunContext, type Scope, virtualScope } from "./scope.js";
import { UserLines } from "./user-lines.js";

const STANDARD_ERROR = 2;
const MESSAGES = { EIO: "i/o error", ENOSPC: "no space left on device" };
const NEEDS_ROOM = new Set(["open", "write", "mkdir", "mkdtemp", "link", "symlink", "copyFile"]);
const FAULTS = {
  // An error would leave a descriptor open that its owner takes for closed, or never hears of.
  close: ["delay", "crash"],
  open: ["reject", "delay", "crash", "EIO"],
  other: ["reject", "lose-reply", "delay", "crash", "EIO"],
};

const isLogging = ({ fd, writes }: SystemCall): boolean => fd !== undefined && fd <= STANDARD_ERROR && writes;

export const fileGate: FileGate = {
  watches: () => virtualScope() !== undefined,
  begin: (call) => virtualScope()!.run.source(Files).begin(call, virtualScope()!),
  didSync(call, result) {
    const { run } = virtualScope()!;
    run.didIo ||= call.writes && !isLogging(call);
    run.source(Files).times.after(call, result);
  },
};

class Files implements StepSource {
  readonly times: FileTimes;
  /** What `readFile` and its like have opened and not closed. Their task may stop before they end. */
  readonly #open = new Map<number, { task: Task; opened: unknown }>();
  readonly #copies: FileCopy[] = [];

  constructor(private readonly run: RunContext) {
    this.times = new FileTimes(run);
    // By a package's second call, the user's frame may be on no stack but those that were kept since its first.
    if (run.recorder.locates) run.source(UserLines);
  }

  close(): void {
    for (const copy of this.#copies) copy.close();
    for (const [fd, { task, opened }] of this.#open) {
      if (!task.dead && task.role !== "background") continue;
      if (typeof opened === "number") closeSync(fd);
      else (opened as { close(): Promise<void> }).close().catch(() => undefined);
    }
  }

  begin(call: FileCall, scope: Scope): void {
    const { run } = this;
    const { file } = call;
    if (isDead(scope)) return;
    if (isLogging(call) || file?.openedBy?.isImport || !isScheduled(scope)) return this.#pass(call, scope);
    const source = run.recorder.locates
      ? (run.recorder.callerLine() ?? file?.note ?? run.source(UserLines).here() ?? scope.source)
      : undefined;
    if (file) file.note ??= source;
    const located = source ? { ...scope, source } : scope;
    if (call.syscall === "copyFile") this.#copy(call, located);
    else this.#schedule(call, located);
  }

  #schedule(call: FileCall, scope: Scope): void {
    scheduleFileCall(scope, { ...call, perform: () => this.#perform(call, scope) });
  }

  #copy(call: FileCall, scope: Scope): void {
    const copy = new FileCopy(call.paths[1]!, call.paths[0]!);
    const fail = (error: unknown): void => (outside(() => copy.abandon()), call.fail(error));
    const fill = async (): Promise<unknown> => (copy.isOpen ? copy.fill() : call.perform());
    const succeed = (): void => this.#schedule({ ...call, perform: fill, fail }, scope);
    const empty = async (): Promise<void> => {
      outside(() => copy.empty(call.flags));
      if (copy.isOpen) this.times.after(call, undefined);
    };
    this.#copies.push(copy);
    scheduleFileCall(scope, { ...call, perform: empty, succeed, fail });
  }

  #pass(call: FileCall, scope: Scope): void {
    const context = capture(scope);
    const tell = (answer: (value: unknown) => void) => (value: unknown) =>
      // A callback runs as a task of its own, not as a microtask, so that its ticks come before its promises.
      process.nextTick(() => this.run.runIn(context, () => answer(value)));
    if (call.writes) scope.act?.markEffect();
    this.#perform(call, scope).then(tell(call.succeed), tell(call.fail));
  }

  #perform(call: FileCall, { task }: Scope): Promise<unknown> {
    const end = this.run.source(RealWork).begin();
    if (call.syscall === "close") this.#open.delete(call.fd!);
    return outside(() => call.perform())
      .then((result) => {
        if (call.syscall === "open" && call.file?.openedBy) this.#open.set(fdOf(result), { task, opened: result });
        this.times.after(call, result);
        return result;
      })
      .finally(end);
  }
}

/** Records a system call, of this process or of a service's, and makes steps of its effect and its reply. */
export function scheduleFileCall(scope: Scope, call: FileCall): void {
  const { syscall, file, paths, writes } = call;
  const faults = FAULTS[syscall === "close" || syscall === "open" ? syscall : "other"];
  new ScheduledCall(
    scope.run.faultsOn("fs"),
    scope,
    {
      name: `fs.${file?.openedBy?.name ?? syscall}`,
      input: file?.openedBy ? [...paths, syscall] : paths,
      io: true,
      isBrief: true,
      access: accessOf(call),
      faults: writes && NEEDS_ROOM.has(syscall) ? [...faults, "ENOSPC"] : faults,
      error: () => systemError("EIO", call),
      classify: (): Outcome => (syscall === "write" || syscall === "copyFile" ? "error" : "refused"),
      effect: (strike) => (strike ? suffer(strike, call, scope) : call.perform()),
      output: (result) => summaryOf(syscall, result),
    },
    call.succeed,
    call.fail,
  ).make();
}

function suffer({ fault }: Strike, call: FileCall, { run, task }: Scope): Promise<never> {
  if (fault !== "crash") return Promise.reject(systemError(fault as keyof typeof MESSAGES, call));
  run.crash(task);
  return new Promise(() => undefined);
}

function systemError(code: keyof typeof MESSAGES, { syscall, paths: [path] }: FileCall): NodeJS.ErrnoException {
  const error = new Error(`${code}: ${MESSAGES[code]}, ${syscall} '${path}'`);
  return Object.assign(error, { errno: -constants.errno[code], code, syscall, path });
}

function accessOf({ syscall, paths, writes }: FileCall): Access[] {
  if (syscall === "close") return [];
  const files = paths.map((resource, at) => ({ resource, writes: writes && (at === 0 || syscall === "rename") }));
  const changesFolder = ENTRY_CHANGES.has(syscall) && syscall !== "open";
  return changesFolder ? [...files, { resource: dirname(paths[0]!), writes }] : files;
}

/** A file's bytes are not recorded: nobody asked for that, and it may be a key. */
function summaryOf(syscall: string, result: unknown): unknown {
  if (syscall === "read" || syscall === "write") return { bytes: result };
  if (syscall.endsWith("stat")) return result && { size: Number((result as Float64Array)[8]) };
  const isNames = Array.isArray(result) && result.every((each) => typeof each === "string");
  return isNames || typeof result === "string" ? result : undefined;
}
