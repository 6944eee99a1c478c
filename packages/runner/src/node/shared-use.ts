/** Notices when users' code touches something that another process could touch too. What it cannot see into counts. */
import childProcess from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { constants } from "node:fs";
import { Server, Socket } from "node:net";
import { resolve, sep } from "node:path";
import { fsBinding } from "./files.js";
import { before, replace } from "./replace.js";

/** The binding's functions that change a file by its path, with the places of the paths. No Node has them all. */
const CHANGES = new Map([
  ["writeFileUtf8 mkdir rmdir rmSync unlink chmod chown lchown utimes lutimes", [0]],
  ["link symlink copyFile cpSyncCopyDir cpSyncOverrideFile", [1]],
  ["rename", [0, 1]],
]);
const WRITING = constants.O_WRONLY | constants.O_RDWR | constants.O_CREAT;
/** The compilers that load users' code. */
const OUR_ADDONS = /[\\/]@(?:swc|oxc-\w+)[\\/]/;
/** Only the latest are remembered. A change to an older one counts as shared. */
const MOST_FOLDERS = 16;

let isWatching = false;
let isUsed = false;
/** What this process has made with `mkdtempSync`, as `scratch` does. */
const ownFolders: string[] = [];

const note = (): void => void (isUsed ||= isWatching);
const isOwn = (path: unknown): boolean => ownFolders.some((folder) => (resolve(String(path)) + sep).startsWith(folder));

function noteChange(file: unknown): void {
  if (isWatching && !isUsed && typeof file !== "number" && !isOwn(file)) note();
}

/** From now on, the code that runs is users'. */
export const watchSharedUse = (): void => void (isWatching = true);

/** Does work of our own that no other process could meet. */
export function unshared<T>(work: () => T): T {
  const wasUsed = isUsed;
  try {
    return work();
  } finally {
    isUsed = wasUsed;
  }
}

/** Whether it has used a socket, a process, a thread, an addon or SQLite, or changed a file outside its own folders. */
export const hasSharedUse = (): boolean =>
  isUsed || (Reflect.get(process, "moduleLoadList") as string[]).includes("NativeModule sqlite");

/** It goes beneath the other patches, so that it sees what really happens. */
export function patchSharedUse(): void {
  before(Socket.prototype, "connect", note);
  before(Server.prototype, "listen", note);
  for (const key of ["spawnSync", "execSync", "execFileSync"]) before(childProcess, key, note);
  for (const channel of ["child_process", "udp.socket", "worker_threads"]) subscribe(channel, note);
  before(process, "dlopen", (_process, _module, file) => OUR_ADDONS.test(String(file)) || note());

  const binding = fsBinding();
  for (const [keys, places] of CHANGES) {
    for (const key of keys.split(" ").filter((each) => each in binding))
      before(binding, key, (_binding, ...args) => places.forEach((at) => noteChange(args[at])));
  }
  for (const key of ["open", "openFileHandle"])
    before(binding, key, (_binding, path, flags) => Number(flags) & WRITING && noteChange(path));
  replace(binding, "mkdtemp", (original) => (...args) => {
    const folder = original.apply(binding, args);
    if (isWatching && !isUsed && typeof folder === "string" && !isOwn(folder)) {
      ownFolders.unshift(resolve(folder) + sep);
      ownFolders.splice(MOST_FOLDERS);
    }
    return folder;
  });
}
