// Takes a lock as a writer does, and keeps it until it is killed. Arguments: the built local-host.js, and the lock file.
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const [, , module, path] = process.argv;
const { localHost } = await import(pathToFileURL(module));
await localHost().locked(path, async () => {
  console.log("holding");
  await setTimeout(120_000);
});
