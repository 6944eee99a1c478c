import inspector from "node:inspector";

/** Whether a run may stand at a breakpoint. */
export const isDebugged = (): boolean => inspector.url() !== undefined;

/** Waits until a debugger has attached on this port, if there is one. */
export function awaitDebugger(port: number | undefined): void {
  if (port !== undefined && !isDebugged()) inspector.open(port, "127.0.0.1", true);
}
