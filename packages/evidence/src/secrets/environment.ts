import { credentialsIn } from "./finder.js";
import { formsOf } from "./forms.js";
import { saysCredential } from "./names.js";

/** The credentials in a process's environment. One becomes a run's secret only once the run's events hold it. */
export class Environment {
  static readonly #read = new WeakMap<object, Environment>();
  /** By each way of writing a credential: its variable, and itself. */
  readonly #forms = new Map<string, [name: string, secret: string]>();
  readonly #pattern: RegExp | undefined;

  /** This process's, read once for each owner: listing the variables takes as long as a whole run. */
  static of(owner: object): Environment {
    if (!this.#read.has(owner)) this.#read.set(owner, new Environment(process.env));
    return this.#read.get(owner)!;
  }

  private constructor(variables: Record<string, string | undefined>) {
    for (const [name, value] of Object.entries(variables)) {
      if (!saysCredential(name) && !value?.includes("@")) continue;
      for (const secret of credentialsIn({ [name]: value })) {
        for (const form of [secret, ...formsOf(secret)]) this.#forms.set(form, [name, secret]);
      }
    }
    const forms = [...this.#forms.keys()].sort((a, b) => b.length - a.length);
    const literals = forms.map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    if (literals.length > 0) this.#pattern = new RegExp(literals.join("|"), "g");
  }

  /** Those that a text holds, if it holds any. */
  foundIn(text: string): [name: string, secret: string][] | undefined {
    return this.#pattern && text.match(this.#pattern)?.map((form) => this.#forms.get(form)!);
  }
}
