// Takes a seat's lock as a writer does, and keeps it until it is killed.
import { localHost } from "../src/local-host.js";
import { pause } from "../src/pause.js";
import { underLock } from "../src/record/store.js";

await underLock({ host: localHost(), folder: process.argv[2]! }, async () => {
  console.log("holding");
  await pause(120_000);
});
