/** JetBrains' scripts are read, never run: for the variables that they set to a constant or to a part of the response. */
import type { Selector } from "./request.js";

/** `undefined` stands for what only running the script would tell. */
type Value = string | Selector | undefined;

const STATEMENT =
  /\b(?:(?:client\.global|request\.variables)\.set\(\s*["'`]([^"'`]+)["'`]\s*,([^;\n]*)\)|(?:const|let|var)\s+(\w+)\s*=([^;\n]*))/g;
const ACCESS = /^(\w+)((?:\??\.\w+|\[(?:\d+|"[^"]*"|'[^']*')\])*)$/;

export function variablesSetBy(script: string): Map<string, Value> {
  const [variables, locals] = [new Map<string, Value>(), new Map<string, Value>()];
  for (const [, variable, given, local, assigned] of script.replace(/^\s*\/\/.*/gm, "").matchAll(STATEMENT)) {
    if (variable) variables.set(variable, valueOf(given!.trim(), locals));
    else locals.set(local!, valueOf(assigned!.trim(), locals));
  }
  return variables;
}

function valueOf(code: string, locals: Map<string, Value>): Value {
  const constant = /^(?:"([^"\\]*)"|'([^'\\]*)'|(\d+))$/.exec(code);
  if (constant) return constant[1] ?? constant[2] ?? constant[3];
  const name = /^response\.headers\.valueOf\(["']([\w-]+)["']\)$/.exec(code)?.[1];
  if (name) return { in: "header", name };
  const path = /^jsonPath\(response\.body,\s*["'`](.*)["'`]\)$/.exec(code)?.[1];
  if (path) return { in: "json", path };
  const [, root, steps = ""] =
    ACCESS.exec(code.replace(/^(?:JSON\.parse\(response\.body\)|response\.body\b)/, "_body")) ?? [];
  const base: Value = root === "_body" ? { in: "body" } : locals.get(root ?? "");
  if (steps === "") return base;
  if (typeof base !== "object" || (base.in !== "body" && base.in !== "json")) return undefined;
  return { in: "json", path: (base.in === "json" ? base.path : "$") + steps.replaceAll("?.", ".") };
}
