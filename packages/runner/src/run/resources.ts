import { messageOf, type Run, type Secrets } from "#evidence";
import { real } from "../node/real.js";
import { callerFrame } from "../record/lines.js";
import { isThenable } from "../shapes.js";
import { outside, within } from "../sources/scope.js";

interface Resource {
  value: unknown;
  dispose: ((value: never) => unknown) | undefined;
  /** Those of the run that made it. */
  secrets: Secrets;
}

/** What `world.once` keeps from run to run. */
export class Resources {
  /** A secret that was named while a resource was made is a secret in every run that follows. */
  readonly secrets: (string | Uint8Array)[] = [];
  /** So is its ambient text, such as a server's port. */
  readonly ambient: Run["ambient"] = [];
  /** What drivers must undo once the resources are gone. */
  readonly cleanUps: (() => unknown)[] = [];
  /** How many are being made. */
  making = 0;
  /** The time in which any was being made. */
  milliseconds = 0;
  #since = 0;
  readonly #keys = new WeakMap<object, Map<string, string>>();
  readonly #byKey = new Map<string, Resource>();

  /**
   * A name belongs to the line that uses it, so two files that both say "db" get a resource each. Finding the line costs
   * more than a short run, so that is done once for each scenario and function.
   */
  keyOf(scenario: object, name: string, create: unknown): string {
    const keys = this.#keys.get(scenario) ?? this.#keys.set(scenario, new Map()).get(scenario)!;
    const use = `${name}\0${String(create)}`;
    if (!keys.has(use)) {
      const { file, line } = callerFrame() ?? {};
      keys.set(use, `${name}\0${file}:${line}`);
    }
    return keys.get(use)!;
  }

  has(key: string): boolean {
    return this.#byKey.has(key);
  }

  get(key: string, create: () => unknown, dispose: Resource["dispose"], secrets: Secrets): unknown {
    if (this.has(key)) return this.#byKey.get(key)!.value;
    if (this.making++ === 0) this.#since = real.now();
    let value: unknown;
    try {
      // It has no context, so that its timers are those of a module, which each run puts on its own clock.
      value = within(undefined, create);
    } finally {
      if (!isThenable(value)) this.#made();
    }
    if (isThenable(value)) {
      const made = (value = outside(() => Promise.resolve(value)));
      outside(() =>
        made.then(
          () => this.#made(),
          () => (this.#byKey.delete(key), this.#made()),
        ),
      );
    }
    this.#byKey.set(key, { value, dispose, secrets });
    return value;
  }

  #made(): void {
    if (--this.making === 0) this.milliseconds += real.now() - this.#since;
  }

  /** Disposes of everything, last first. Returns what went wrong. */
  async dispose(): Promise<string[]> {
    // One that is still being made may be waiting for a server that will never be ready.
    const troubles = this.making > 0 ? await this.#cleanUp() : [];
    for (const [key, { value, dispose, secrets }] of [...this.#byKey].reverse()) {
      this.#byKey.delete(key);
      try {
        await dispose?.((await value) as never);
      } catch (error) {
        troubles.push(secrets.conceal(`could not dispose of "${key.split("\0")[0]}": ${messageOf(error)}`) as string);
      }
    }
    this.secrets.length = this.ambient.length = 0;
    return [...troubles, ...(await this.#cleanUp())];
  }

  async #cleanUp(): Promise<string[]> {
    const troubles: string[] = [];
    for (let cleanUp = this.cleanUps.pop(); cleanUp; cleanUp = this.cleanUps.pop()) {
      try {
        await cleanUp();
      } catch (error) {
        troubles.push(`could not clean up after a shared resource: ${messageOf(error)}`);
      }
    }
    return troubles;
  }
}
