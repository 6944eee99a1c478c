import { accessSync, constants, statSync } from "node:fs";
import { basename, delimiter, resolve, sep } from "node:path";

/** Debian's packages for servers that are often tested. */
const PACKAGES = new Map([
  ["etcd", "etcd-server"],
  ["etcdctl", "etcd-client"],
  ["initdb", "postgresql"],
  ["memcached", "memcached"],
  ["nginx", "nginx"],
  ["postgres", "postgresql"],
  ["redis-server", "redis-server"],
]);

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Looks for a command as the system would: on the `PATH`, unless it has a slash. */
export function findProgram(command: string, searchPath: string, cwd: string): string | undefined {
  const folders = command.includes(sep) ? [""] : searchPath.split(delimiter);
  return folders.map((folder) => resolve(cwd, folder, command)).find(isProgram);
}

/** Says that a program is missing, and how to get it. */
export function missingProgram(command: string, install: string | undefined): string {
  const known = PACKAGES.get(basename(command));
  const line = install ?? (known && `sudo apt-get install ${known}`);
  const fact = command.includes(sep) ? `there is no program at ${command}` : `${command} is not on the PATH`;
  return line ? `${fact}. Install it with: ${line}` : `${fact}. Install it, or give its full path`;
}
