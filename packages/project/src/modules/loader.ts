/** Loads a user's modules, TypeScript included, in a worker. */
import { createRequire, register } from "node:module";
import { join, relative, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { MessageChannel, type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import { BadInput, isBadInput, messageOf, type Mutation } from "#evidence";
import { userFrame, watchSharedUse } from "#runner";
import { preloadInChildren } from "./children.js";
import { hasSynchronousHooks, registerHooks } from "./hook-kinds.js";
import { type Edge, load, resolveHook } from "./hooks.js";
import { unwrapped } from "./module-source.js";
import { applyMutation, readSource } from "./mutation.js";
import type { Overlay } from "./overlay.js";
import { Probes } from "./probes.js";
import { changesLibrary, COPY_PARAMETER, IMPORTER, isCopied, isProjectUrl } from "./project-files.js";
import { hookRequire } from "./require-hooks.js";
import { type Reports, Sharing } from "./sharing.js";
import { useSources } from "./sources.js";

const { cache: commonJs } = createRequire(import.meta.url);

export class Loader {
  /** How many times the project has been loaded afresh. Node never frees a module, so each costs memory for good. */
  copies = 0;
  /** The copy that `import` last used. 0 is the project as the disk holds it. */
  copy = 0;
  #isHooked = false;
  /** To the hooks, if they run in a thread of their own. */
  #port: MessagePort | undefined;
  readonly #imports = new Map<string, Set<string>>();
  /** The copies of runs and of overlays. */
  readonly #copyOf = new WeakMap<object, number>();
  /** What `import` has given, by URL. To ask Node again may cost a trip to the hooks' thread. */
  readonly #loaded = new Map<string, Record<string, unknown>>();
  #mutated: { key: string; overlay: Overlay } | undefined;
  #sharing: Sharing | undefined;
  #probes: Probes | undefined;
  #withLibraries = false;
  /** The CommonJS modules of `copy`, while runs have copies of their own. */
  #setAside: typeof commonJs | undefined;

  constructor(private readonly root: string) {}

  /** What an overlay's probes have seen in this thread. */
  get probes(): Probes {
    return (this.#probes ??= new Probes());
  }

  /** What the present overlay's probes have seen in other threads and processes. */
  get reports(): Reports {
    return this.#sharing?.reports ?? { sites: [], loadFailed: false };
  }

  /**
   * Imports a project file. A change holds until the next import, here and in every Node process or thread that is
   * started meanwhile. Whatever goes wrong is `BadInput`.
   */
  async import(path: string, change?: Mutation | Overlay): Promise<Record<string, unknown>> {
    if (!this.#isHooked) this.#hook();
    watchSharedUse();
    this.#restoreCommonJs();
    this.#use(change && "find" in change ? this.#overlayOf(change) : change);
    const url = urlOf(join(this.root, path), this.copy);
    try {
      if (!this.#loaded.has(url)) this.#loaded.set(url, unwrapped(await import(url)));
      return this.#loaded.get(url)!;
    } catch (error) {
      throw new BadInput(`${path}: ${this.#explain(error)}`);
    }
  }

  /** `Host.importFresh`. The present change holds in the fresh copy too. */
  async importFresh(specifier: string, from: string, run: object): Promise<unknown> {
    if (!this.#copyOf.has(run)) {
      const forgotten = this.#forgetCommonJs();
      this.#setAside ??= forgotten;
    }
    const copy = this.#copyFor(run);
    const url = urlOf(from + IMPORTER, 0);
    if (!this.#loaded.has(url)) this.#loaded.set(url, await import(url));
    const importer = this.#loaded.get(url)!["default"] as (specifier: string) => Promise<Record<string, unknown>>;
    return unwrapped(await importer(`${copy} ${specifier}`));
  }

  /** A project file and the project files that it has loaded so far, directly or not. */
  modulesOf(path: string): string[] {
    const next = (): { message: unknown } | undefined => this.#port && receiveMessageOnPort(this.#port);
    for (let got = next(); got; got = next()) {
      this.#addEdge(...(got.message as Edge));
    }
    const urls = new Set([urlOf(join(this.root, path), 0)]);
    for (const url of urls) {
      this.#noteRequired(fileURLToPath(url));
      for (const child of this.#imports.get(url) ?? []) urls.add(child);
    }
    return [...urls].map((url) => this.#pathOf(fileURLToPath(url)));
  }

  /** Removes what was left on disk for children. */
  close(): void {
    this.#sharing?.close();
  }

  /** It waits for the first of a user's files, since our own modules load faster without hooks. */
  #hook(): void {
    this.#isHooked = true;
    process.setSourceMapsEnabled(true);
    hookRequire();
    if (hasSynchronousHooks) {
      const onEdge = (edge: Edge): void => this.#addEdge(...edge);
      return registerHooks({ load, resolve: resolveHook({ onEdge, changesLibrary: () => this.#withLibraries }) });
    }
    const { port1, port2 } = new MessageChannel();
    register("./hooks-thread.js", import.meta.url, { data: { port: port2 }, transferList: [port2] });
    port1.unref();
    this.#port = port1;
  }

  #overlayOf(mutation: Mutation): Overlay {
    const key = JSON.stringify(mutation);
    if (key !== this.#mutated?.key) {
      const source = applyMutation(readSource(this.root, mutation.file), mutation);
      this.#mutated = { key, overlay: { sources: { [join(this.root, mutation.file)]: source } } };
    }
    return this.#mutated.overlay;
  }

  #use(overlay: Overlay | undefined): void {
    if (overlay === this.#sharing?.overlay) return;
    const { sources = {}, sitesByFile } = overlay ?? {};
    this.close();
    this.#sharing = overlay && new Sharing(overlay);
    this.copy = overlay ? this.#copyFor(overlay) : 0;
    // Both the old overlay's libraries and the new one's must go.
    this.#withLibraries ||= changesLibrary(Object.keys(sources));
    this.#forgetCommonJs();
    this.#withLibraries = changesLibrary(Object.keys(sources));
    useSources(sources, (file) => sitesByFile?.[file]?.forEach((site) => this.probes.at(site)));
    this.#port?.postMessage(sources);
    preloadInChildren(() => this.#sharing?.preload);
  }

  #copyFor(owner: object): number {
    if (!this.#copyOf.has(owner)) this.#copyOf.set(owner, ++this.copies);
    return this.#copyOf.get(owner)!;
  }

  /** CommonJS keeps one instance of each file, whatever the URL, so a new copy needs the old ones gone. */
  #forgetCommonJs(): typeof commonJs {
    const forgotten: typeof commonJs = {};
    for (const file of Object.keys(commonJs)) {
      const isLibrary = changesLibrary([file]);
      if ((isLibrary && !this.#withLibraries) || !isCopied(urlOf(file, 0), isLibrary)) continue;
      this.#noteRequired(file);
      forgotten[file] = commonJs[file];
      delete commonJs[file];
    }
    return forgotten;
  }

  /** Else a module's lazy `require` would get another scenario's run's instance, and not the one that it loaded with. */
  #restoreCommonJs(): void {
    if (!this.#setAside) return;
    this.#forgetCommonJs();
    Object.assign(commonJs, this.#setAside);
    this.#setAside = undefined;
  }

  #noteRequired(file: string): void {
    const children = commonJs[file]?.children?.map(({ filename }) => urlOf(filename, 0)) ?? [];
    for (const child of children.filter(isProjectUrl)) this.#addEdge(urlOf(file, 0), child);
  }

  #addEdge(parent: string, child: string): void {
    this.#imports.set(parent, (this.#imports.get(parent) ?? new Set<string>()).add(child));
  }

  #pathOf(file: string): string {
    return relative(this.root, file).replaceAll(sep, "/");
  }

  #explain(error: unknown): string {
    const message = messageOf(error)
      .replaceAll(`${pathToFileURL(this.root).href}/`, "")
      .replaceAll(this.root + sep, "")
      .replaceAll(`?${COPY_PARAMETER}=${this.copy}`, "");
    const frame = error instanceof Error ? userFrame(String(error.stack)) : undefined;
    const place = frame ? ` (at ${this.#pathOf(frame.file)}:${frame.line})` : "";
    return `${isBadInput(error) ? "" : "could not be loaded: "}${message}${place}`;
  }
}

const urlOf = (file: string, copy: number): string =>
  pathToFileURL(file).href + (copy === 0 ? "" : `?${COPY_PARAMETER}=${copy}`);
