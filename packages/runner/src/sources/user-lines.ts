/**
 * The user's line behind a piece of I/O. A library may begin it from a callback of its own, with no frame of the user's
 * on the stack. So in a run that takes source lines, each promise and callback remembers the stack that made it.
 */
import { keepStacks, stacksBehind } from "../node/stacks.js";
import { callerStack } from "../record/lines.js";
import type { RunContext } from "./scope.js";

const AWAITING = /^\s+at async .*$/gm;

export class UserLines {
  readonly close: () => void;

  constructor(private readonly run: RunContext) {
    this.close = keepStacks();
  }

  here(): string | undefined {
    const { recorder } = this.run;
    // An `async` frame only awaits. The code that made the call may have returned its promise, and be gone from the stack.
    let line = recorder.lineIn(callerStack().replace(AWAITING, ""));
    if (!line) for (const stack of stacksBehind()) if ((line = recorder.lineIn(stack.replace(AWAITING, "")))) break;
    return line ?? recorder.callerLine();
  }
}
