/** What a receipt is about, and the source that it rests on. */
import type { Parent, ReceiptHeader } from "#evidence";
import { digestModules, sourceDigestOf } from "./modules/digests.js";

export interface Subject extends Pick<ReceiptHeader, "name" | "file" | "expectFail" | "mutation" | "settings"> {
  /** By default a scenario. */
  kind?: ReceiptHeader["kind"];
  /** The project files that were loaded. They are digested as they stand now. */
  modules: readonly string[];
}

export function headerOf(root: string, subject: Subject, seed: number, parents: Parent[]): ReceiptHeader {
  const { name, kind = "scenario", file, expectFail, mutation, settings } = subject;
  const modules = digestModules(root, subject.modules);
  const [sourceDigest, createdAt] = [sourceDigestOf(modules), new Date().toISOString()];
  return { name, kind, file, modules, sourceDigest, seed, createdAt, parents, expectFail, mutation, settings };
}

/** Adds the modules that the runs loaded to a header. Those that it has keep their digests. */
export function withLoaded(root: string, header: ReceiptHeader, loaded: Iterable<string> = []): ReceiptHeader {
  const known = new Map(header.modules);
  const added = digestModules(
    root,
    [...loaded].filter((path) => !known.has(path)),
  );
  const modules = [...header.modules, ...added].sort(([a], [b]) => (a < b ? -1 : 1));
  return { ...header, modules, sourceDigest: sourceDigestOf(modules) };
}
