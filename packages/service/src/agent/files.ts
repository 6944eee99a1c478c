/** Holds each file operation under a store until Inquest lets it go. Those elsewhere are only waited for. */
import { relative, sep } from "node:path";
import { capture, currentContext, type FileCall, type FileGate, type SystemCall } from "#runner/node";
import type { ProcessState } from "./process-state.js";
import { BACKGROUND, type Failure, type FileUse, type Origin } from "./messages.js";

export function fileGateOf(agent: ProcessState): FileGate {
  const folders = Object.entries(agent.settings.folders);
  const frames = new WeakMap<object, Origin["frame"]>();

  function useOf({ syscall, paths, writes }: SystemCall): FileUse | undefined {
    if (agent.round === 0) return undefined;
    const [store, root] = folders.find(([, each]) => paths.some((path) => (path + sep).startsWith(each + sep))) ?? [];
    return root === undefined
      ? undefined
      : { store: store!, syscall, writes, paths: paths.map((path) => relative(root, path) || ".") };
  }

  return {
    // A file that is opened at start-up must be known by its descriptor later.
    watches: () => agent.round > 0 || folders.length > 0,

    begin(call) {
      const operation = new Operation(call, agent);
      const openedBy = call.file?.openedBy;
      const use = openedBy?.isImport ? undefined : useOf(call);
      const origin = use && agent.origin();
      if (!use || origin!.owner === BACKGROUND) return operation.finish();
      // The later calls of a `readFile` belong to the line that began it.
      if (openedBy && !frames.has(openedBy)) frames.set(openedBy, origin!.frame);
      const frame = openedBy ? frames.get(openedBy) : origin!.frame;
      const id = agent.hold(
        { kind: "file", ...use, owner: origin!.owner, frame, openedBy: openedBy?.name },
        (failure) => operation.finish(failure),
        () =>
          void operation.perform().then(
            (result) => agent.news.performed.push({ id, result: plainOf(result) }),
            ({ message, code }: Failure) => agent.news.performed.push({ id, failure: { message, code } }),
          ),
      );
    },

    didSync(call) {
      const use = useOf(call);
      if (use && agent.origin().owner !== BACKGROUND) agent.news.synchronous.push(use);
    },
  };
}

class Operation {
  readonly #context = capture(currentContext());
  #result: Promise<unknown> | undefined;

  constructor(
    private readonly call: FileCall,
    private readonly agent: ProcessState,
  ) {}

  perform(): Promise<unknown> {
    return (this.#result ??= this.#context.runInAsyncScope(this.call.perform).finally(this.agent.work.begin()));
  }

  /** Tells the caller of its result, or of an injected failure. */
  finish(failure?: Failure): void {
    const { succeed, fail, syscall, paths } = this.call;
    // A callback runs as a task of its own, so that what it throws is no rejection.
    const tell = (answer: (value: unknown) => void) => (value: unknown) =>
      process.nextTick(() => this.#context.runInAsyncScope(answer, undefined, value));
    if (failure) tell(fail)(Object.assign(new Error(failure.message), { code: failure.code, syscall, path: paths[0] }));
    else this.perform().then(tell(succeed), tell(fail));
  }
}

/** As much of a result as JSON can carry: a count, a file's status, or names. */
function plainOf(result: unknown): unknown {
  if (result instanceof Float64Array || result instanceof BigInt64Array) return [...result].map(Number);
  const isPlain = [result].flat().every((each) => typeof each === "string" || typeof each === "number");
  return isPlain ? result : undefined;
}
