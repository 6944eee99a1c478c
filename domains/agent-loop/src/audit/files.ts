/** The files that the rules need beside a transcript. They become events, so that a receipt stands alone. */
import { dirname, join } from "node:path";
import type { FileState } from "../endings.js";
import { type Launch, standingIn } from "../launch.js";
import type { RecordedFile } from "./steps.js";

export interface Disk {
  /** What is at a path, which is not followed if it is a link. */
  entry(path: string): FileState | undefined;
  /** The file that a path leads to, and its digest. */
  content(path: string): (FileState & { sha256: string }) | undefined;
}

/** Finds the files of one launch. `line` and `message` are the launch's. */
export function filesOf(launch: Launch & { line: number; message: string }, cwd: string, disk: Disk): RecordedFile[] {
  const record = (
    role: RecordedFile["role"],
    path: string,
    found: Partial<RecordedFile> | undefined,
  ): RecordedFile => ({
    role,
    launch: launch.line,
    path,
    type: "missing",
    ...found,
  });
  const codex = dirname(launch.closeout);
  const first = (role: RecordedFile["role"], ...folders: string[]): RecordedFile => {
    const records = folders.map((folder) => join(folder, role)).map((path) => record(role, path, disk.content(path)));
    return records.find(({ type }) => type !== "missing") ?? records[0]!;
  };
  const folders = [join(codex, `loop${launch.loop}`), codex, dirname(codex), cwd];
  const files = [
    record("closeout", launch.closeout, disk.entry(launch.closeout)),
    first("LANES.md", ...folders),
    first("QUESTIONS.md", ...folders),
    first("LOOP.md", dirname(codex), cwd),
  ];
  const standing = standingIn(launch.message, cwd);
  if (typeof standing !== "object") return files;
  // Only its digest is needed, and its grants stay out of the receipt.
  const { text: _grants, ...rest } = disk.content(standing.path) ?? {};
  return [record("standing", standing.path, rest), ...files];
}
