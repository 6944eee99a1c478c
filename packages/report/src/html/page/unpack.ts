import { document } from "./dom.js";
import type { Field, Mark, Packed, PageRun, PageStep } from "./model.js";

const unpacked = new Map<number, Promise<unknown>>();

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

export function unpack<T>(packed: Packed<T> | "page"): Promise<T> {
  const key = packed === "page" ? -1 : packed;
  if (!unpacked.has(key)) {
    const bytes = fromBase64(document.getElementById(`packed-${packed}`)!.textContent);
    unpacked.set(key, new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json());
  }
  return unpacked.get(key) as Promise<T>;
}

export interface LoadedRun {
  run: PageRun;
  /** By id. */
  marks: Mark[];
  steps: PageStep[];
}

export async function loadRun(run: PageRun): Promise<LoadedRun> {
  const parts = await Promise.all(run.marks.map((part) => unpack(part)));
  return { run, marks: parts.flat(), steps: await unpack(run.steps) };
}

export async function loadFields({ details }: PageRun, id: number): Promise<Field[]> {
  const [first, part] = details.findLast(([from]) => from <= id)!;
  return (await unpack(part))[id - first]!;
}
