/** Loads a user's modules, TypeScript included, in a worker. */
import { readFileSync } from "node:fs";
import { createRequire, register } from "node:module";
import { join, relative, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { MessageChannel, receiveMessageOnPort } from "node:worker_threads";
import { register as registerTsx } from "tsx/esm/api";
import { BadInput, isBadInput, messageOf, type Mutation, onFile } from "#evidence";
import { userFrame } from "#runner";
import type { Edge, Override } from "./hooks.js";
import { applyMutation } from "./mutation.js";
import { COPY_PARAMETER, IMPORTER, isProjectUrl } from "./project-files.js";

export class Loader {
  /** How many times the project has been loaded afresh. Node never frees a module, so each costs memory for good. */
  copies = 0;
  readonly #port;
  readonly #imports = new Map<string, Set<string>>();
  readonly #copyOfRun = new WeakMap<object, number>();
  #mutation: string | undefined;
  #copy = 0;

  constructor(private readonly root: string) {
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    register("./hooks.js", import.meta.url, { data: { port: port2 }, transferList: [port2] });
    registerTsx();
    port1.unref();
  }

  /** Imports a project file, with a change to one file if one is given. Whatever goes wrong is `BadInput`. */
  async import(path: string, mutation?: Mutation): Promise<Record<string, unknown>> {
    this.#mutate(mutation);
    try {
      return await import(urlOf(join(this.root, path), this.#copy));
    } catch (error) {
      throw new BadInput(`${path}: ${this.#explain(error)}`);
    }
  }

  /** `Host.importFresh`. The present mutation holds in the fresh copy too. */
  async importFresh(specifier: string, from: string, run: object): Promise<unknown> {
    if (!this.#copyOfRun.has(run)) this.#copyOfRun.set(run, ++this.copies);
    const importer = (await import(urlOf(from + IMPORTER, this.#copyOfRun.get(run)!))) as {
      default(specifier: string): Promise<unknown>;
    };
    return importer.default(specifier);
  }

  /** A project file and the project files that it has loaded so far, directly or not. */
  modulesOf(path: string): string[] {
    for (let got = receiveMessageOnPort(this.#port); got; got = receiveMessageOnPort(this.#port)) {
      const [parent, child] = got.message as Edge;
      this.#imports.set(parent, (this.#imports.get(parent) ?? new Set<string>()).add(child));
    }
    const { cache } = createRequire(import.meta.url);
    const urls = new Set([urlOf(join(this.root, path), 0)]);
    for (const url of urls) {
      const required = cache[fileURLToPath(url)]?.children.map(({ filename }) => pathToFileURL(filename).href) ?? [];
      for (const child of [...(this.#imports.get(url) ?? []), ...required.filter(isProjectUrl)]) urls.add(child);
    }
    return [...urls].map((url) => this.#pathOf(fileURLToPath(url)));
  }

  #mutate(mutation: Mutation | undefined): void {
    const key = JSON.stringify(mutation);
    if (key === this.#mutation) return;
    let override: Override = null;
    if (mutation) {
      const file = join(this.root, mutation.file);
      const source = onFile(mutation.file, () => readFileSync(file, "utf8"));
      override = { url: urlOf(file, 0), source: applyMutation(source, mutation) };
    }
    this.#port.postMessage(override);
    this.#mutation = key;
    this.#copy = mutation ? ++this.copies : 0;
  }

  #pathOf(file: string): string {
    return relative(this.root, file).replaceAll(sep, "/");
  }

  #explain(error: unknown): string {
    const message = messageOf(error)
      .replace(/^Transform failed with \d+ errors?:\n/, "syntax error at ")
      .replaceAll(`${pathToFileURL(this.root).href}/`, "")
      .replaceAll(this.root + sep, "");
    const frame = error instanceof Error ? userFrame(String(error.stack)) : undefined;
    const place = frame ? ` (at ${this.#pathOf(frame.file)}:${frame.line})` : "";
    return `${isBadInput(error) ? "" : "could not be loaded: "}${message}${place}`;
  }
}

const urlOf = (file: string, copy: number): string =>
  pathToFileURL(file).href + (copy === 0 ? "" : `?${COPY_PARAMETER}=${copy}`);
