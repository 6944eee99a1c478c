/** The credentials that a run may meet under no name, as the parameter of a statement or the contents of a file. */
import { unescape } from "node:querystring";
import { credentialsIn } from "#evidence";
import type { Change } from "../compare/changes.js";
import type { Tree } from "../compare/contents.js";
import { contentsOf } from "../requests/read.js";
import type { RequestFile } from "../requests/request.js";
import type { Sent } from "./message.js";

/** A password's hash in the format of crypt, or a JSON Web Token. */
const UNMISTAKABLE =
  /\$(?:2[abxy]|argon2\w*|apr1|scrypt|pbkdf2[\w-]*|[1567y])\$[^\s"':]{16,}|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/g;
/** A signed cookie, `s:ID.SIGNATURE`, reaches the store as its id alone. */
const PART = /[^.:|]{20,}/g;

function textsIn(tree: Tree): string[] {
  if (typeof tree === "object" && tree !== null) return [...tree.values()].flatMap(textsIn);
  return typeof tree === "string" ? [tree] : [];
}

export function credentialsOfChanges(changes: readonly Change[]): string[] {
  const named = changes.map(({ path, value, old }) => [value, old].map((each) => new Map([[path.at(-1), each]])));
  return [
    ...credentialsIn(named),
    ...changes.flatMap(({ value }) => textsIn(value).flatMap((text) => text.match(UNMISTAKABLE) ?? [])),
  ];
}

export function credentialsOfExchanges(file: RequestFile, sent: readonly Sent[]): string[] {
  const exchanges = sent.map(({ message, response }) => [{ ...message, body: message.body.join("") }, response]);
  return credentialsOfHttp([contentsOf(file), exchanges]);
}

/** Those of requests or responses, and the parts of them that a store may be given. */
export function credentialsOfHttp(value: unknown): string[] {
  const whole = credentialsIn(value);
  return [...whole, ...whole.flatMap((each) => unescape(each).match(PART) ?? [])];
}
