/** The scenario file that a probe's receipts name. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { onFile, Secrets, sha256 } from "#evidence";
import type { ProbeOptions } from "./scenarios.js";

const STAMP = /^\/\/ Written by `inquest probe` \((\w+)\)\..*\n/;

/** A change of layout or of line endings is no edit. */
const stampOf = (code: string): string => sha256(code.replace(/[\s,;]/g, "").replaceAll("'", '"')).slice(0, 12);

/** Where to write: in this folder, and never over a file that a person wrote or has edited. */
export function scenarioPath(folder: string, requests: string): string {
  const stem = basename(requests).replace(/\.[^.]*$/, "");
  for (let copy = 1; ; copy++) {
    const path = join(folder, `${stem}${copy > 1 ? `-${copy}` : ""}.probe.scenario.ts`);
    if (!existsSync(path)) return path;
    const text = onFile(path, () => readFileSync(path, "utf8")).replaceAll("\r\n", "\n");
    if (STAMP.exec(text)?.[1] === stampOf(text.replace(STAMP, ""))) return path;
  }
}

/** The arguments and stores that hold a credential, by the environment variable that the file reads each from. */
export function withheld({ command, stores }: ProbeOptions["service"]): Map<string, string> {
  const secrets = new Secrets();
  secrets.findIn([command, Object.values(stores)]);
  const all = [...command.map((word, at) => [`PROBE_ARGUMENT_${at}`, word] as const), ...Object.entries(stores)];
  return new Map(all.filter(([, text]) => secrets.conceal(text) !== text));
}

export function writeScenarioFile(path: string, options: ProbeOptions & { requests: string }): void {
  const { requests, environment, ignore = [], pairs, firstPass, service } = options;
  const hidden = withheld(service);
  const text = (value: string): string => JSON.stringify(value);
  const orHidden = (variable: string, value: string): string =>
    hidden.has(variable) ? `fromEnvironment(${text(variable)})` : text(value);
  const list = (values: readonly string[]): string => `[${values.map(text).join(", ")}]`;
  const url = `./${relative(dirname(path), requests).split(sep).map(encodeURIComponent).join("/")}`;
  const code = [
    `import { ${hidden.size > 0 ? "fromEnvironment, " : ""}probe } from "inquest/probe";`,
    "",
    "export default probe({",
    `  requests: new URL(${text(url)}, import.meta.url),`,
    environment !== undefined && `  environment: ${text(environment)},`,
    "  service: {",
    `    command: [${service.command.map((word, at) => orHidden(`PROBE_ARGUMENT_${at}`, word)).join(", ")}],`,
    '    cwd: new URL(".", import.meta.url),',
    `    stores: { ${Object.entries(service.stores)
      .map(([name, kind]) => `${name}: ${orHidden(name, kind)}`)
      .join(", ")} },`,
    service.replicas !== undefined && `    replicas: ${service.replicas},`,
    service.ready !== undefined && `    ready: ${text(service.ready)},`,
    service.allow !== undefined && `    allow: ${list(service.allow)},`,
    "  },",
    ignore.length > 0 && `  ignore: ${list(ignore)},`,
    firstPass === true && "  firstPass: true,",
    ...(pairs.length > 0 ? ["  pairs: [", ...pairs.map((pair) => `    ${list(pair)},`), "  ],"] : ["  pairs: [],"]),
    "});",
    "",
  ]
    .filter((line) => line !== false)
    .join("\n");
  const whole = `// Written by \`inquest probe\` (${stampOf(code)}). Once you edit it, it is yours, and is not written over.\n${code}`;
  // `--watch` would take an equal file for a change.
  onFile(path, () => void ((existsSync(path) && readFileSync(path, "utf8") === whole) || writeFileSync(path, whole)));
}
