import { messageOf, type Run, type Secrets } from "#evidence";
import { isThenable } from "../run/act.js";
import { outside } from "../run/scope.js";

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
  readonly #byKey = new Map<string, Resource>();

  has(key: string): boolean {
    return this.#byKey.has(key);
  }

  get(key: string, create: () => unknown, dispose: Resource["dispose"], secrets: Secrets): unknown {
    if (this.has(key)) return this.#byKey.get(key)!.value;
    this.making++;
    let value: unknown;
    try {
      value = outside(create);
    } finally {
      if (!isThenable(value)) this.making--;
    }
    if (isThenable(value)) {
      const made = (value = outside(() => Promise.resolve(value)));
      outside(() => made.catch(() => this.#byKey.delete(key)).then(() => this.making--));
    }
    this.#byKey.set(key, { value, dispose, secrets });
    return value;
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
        troubles.push(secrets.conceal(`could not dispose of "${key}": ${messageOf(error)}`) as string);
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
