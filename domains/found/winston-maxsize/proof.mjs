import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import winston from "winston";
import { folder } from "../temporary.mjs";

const disk = folder();
const logger = winston.createLogger({
  transports: [new winston.transports.File({ filename: `${disk}/app.log`, maxsize: 1000 })],
});
for (let line = 0; line < 50; line++) logger.info(`line ${line}`);

await once(process, "beforeExit");
const text = readdirSync(disk).map((name) => readFileSync(`${disk}/${name}`, "utf8"));
const written = text.join("").split("\n").length - 1;
assert.ok(written < 50);
console.log(`The process has nothing left to do, and ${written} of 50 lines were written.`);
