/** The hooks for `import`, where Node runs them in a thread of their own. */
import type { InitializeHook } from "node:module";
import { type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import { resolveHook } from "./hooks.js";
import { changesLibrary } from "./project-files.js";
import { type Sources, useSources } from "./sources.js";

export { load } from "./hooks.js";

let port: MessagePort;
let withLibraries = false;

export const initialize: InitializeHook<{ port: MessagePort }> = (data) => {
  ({ port } = data);
};

export const resolve = resolveHook({
  onEdge: (edge) => port.postMessage(edge),
  changesLibrary() {
    // The loader sends each overlay's text before it imports anything under it.
    for (let received = receiveMessageOnPort(port); received; received = receiveMessageOnPort(port)) {
      useSources(received.message as Sources);
      withLibraries = changesLibrary(Object.keys(received.message as Sources));
    }
    return withLibraries;
  },
});
