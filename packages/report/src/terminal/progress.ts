import { clip, oneLine } from "../printable.js";

export interface Progress {
  update(text: string): void;
  /** Call it before anything else is printed. */
  clear(): void;
}

type Screen = Pick<NodeJS.WriteStream, "isTTY" | "columns"> & { write(text: string): unknown };

/** One line on standard error that is written over in place. Off a terminal it writes nothing. */
export function progress(screen: Screen = process.stderr): Progress {
  let shown = "";
  function show(line: string): void {
    if (!screen.isTTY || process.env.TERM === "dumb" || line === shown) return;
    shown = line;
    screen.write(`\r${line}\x1b[K`);
  }
  // A line that wraps cannot be written over.
  return { update: (text) => show(clip(oneLine(text), (screen.columns || 80) - 2)), clear: () => show("") };
}
