/** A `.http` file as requests. */
import { unescape } from "node:querystring";
import type { Source } from "#formats";
import { type Block, parse, type Text } from "./http-syntax.js";
import {
  isReference,
  isTransportHeader,
  type Request,
  type RequestFile,
  shown,
  spellingsOf,
  type Template,
} from "./request.js";
import { Variables } from "./variables.js";

const FILE_LINE = /^<(@(\w*))?\s+(\S.*?)\s*$/;

export function readHttpFile(source: Source, environment: string | undefined): RequestFile {
  const syntax = parse(source);
  const requests: Request[] = [];
  const origins: string[] = [];
  const variables = new Variables(source, syntax, requests, environment);
  for (const block of syntax.blocks) {
    variables.readScripts(block, "before");
    const { method, name, url, usesJar } = block;
    const given = block.headers.map((header): Request["headers"][number] => [header.name, variables.fill(header)]);
    const valueOf = (wanted: string): string => shown(given.find(([key]) => key.toLowerCase() === wanted)?.[1] ?? []);
    const { base, target } = split(variables.fill(url), valueOf("host"), (cause) => source.bad(url.line, cause));
    if (base) origins.push(...spellingsOf(base));
    if (base?.username) given.push(["Authorization", [`Basic ${unescape(base.username)}:${unescape(base.password)}`]]);

    const isGraphql = method === "GRAPHQL" || /graphql/i.test(valueOf("x-request-type"));
    if (isGraphql && !valueOf("content-type")) given.push(["Content-Type", ["application/json"]]);
    const headers = given
      .filter(([key]) => !isTransportHeader(key) && !/^x-request-type$/i.test(key))
      .map(withBasicEncoded);
    const body = isGraphql ? graphqlBody(block, variables) : bodyOf(block, valueOf("content-type"), variables);
    variables.readScripts(block, "after");
    const sent = method === "GRAPHQL" ? "POST" : method;
    // As it is written, so that no variable's value gets into a name.
    const path = url.text.replace(/^(?:\{\{[^}]*\}\}|(?:\w+:\/\/)?)[^/?]*/, "").replace(/[?#].*/, "") || "/";
    requests.push({
      name: name?.text ?? `${sent} ${path}`,
      source: source.place(url.line),
      method: sent,
      target,
      headers,
      body,
      usesJar,
    });
  }
  return { requests, origins: [...new Set(origins)], variables: [...variables.used], notes: [] };
}

/** Parts a URL into where the file sends it and what it asks for. A URL that a response gave is parted when it is known. */
function split(
  url: Template,
  host: string,
  bad: (cause: string) => Error,
): { base: URL | undefined; target: Template } {
  const hole = url.findIndex(isReference);
  const [known, rest] = hole < 0 ? [shown(url), []] : [shown(url.slice(0, hole)), url.slice(hole)];
  const [, scheme = "http://", authority, path] = /^(\w+:\/\/)?([^/?#]*)([^]*)$/.exec(known)!;
  const address = authority || host;
  if (!/^http/i.test(scheme) || (address && !URL.canParse(scheme + address)))
    throw bad("this is not an http or https URL");
  return { base: address ? new URL(scheme + address) : undefined, target: [path!, ...rest] };
}

/** Both editors encode `Basic user password` and `Basic user:password`. */
function withBasicEncoded([name, value]: Request["headers"][number]): Request["headers"][number] {
  const isPlain = /^authorization$/i.test(name) && !value.some(isReference);
  const [, user, password] = (isPlain && /^Basic +([^\s:]+)(?::| +)(.*)$/i.exec(shown(value))) || [];
  return [name, user ? [`Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`] : value];
}

function bodyOf({ body }: Block, type: string, variables: Variables): Template {
  const isForm = /x-www-form-urlencoded/i.test(type);
  const isMultipart = /^multipart\//i.test(type);
  const lineEnd = isMultipart ? "\r\n" : isForm ? "" : "\n";
  const lines = body.map(({ text, line }): Template => {
    const [, hasVariables, encoding, path] = FILE_LINE.exec(text) ?? [];
    if (!path) return variables.fill({ text: isForm ? text.trim().replace(/ ?([=&]) ?/g, "$1") : text, line });
    const bytes = variables.file({ text: path, line });
    return hasVariables
      ? variables.fill({ text: bytes.toString(encoding === "latin1" ? encoding : "utf8"), line })
      : [bytes];
  });
  const joined = lines.flatMap((parts, at) => (at === 0 ? parts : [lineEnd, ...parts]));
  if (isForm) return joined.map((part) => (isReference(part) ? { ...part, escape: "url" } : part));
  return isMultipart || /ndjson/i.test(type) ? [...joined, lineEnd] : joined;
}

/** The query, then after an empty line its variables. */
function graphqlBody({ body }: Block, variables: Variables): Template {
  const start = body.findLastIndex(
    ({ text }, at) => at > 0 && text.startsWith("{") && body[at - 1]!.text.trim() === "",
  );
  const fill = (lines: Text[]): Template => lines.flatMap((line) => [...variables.fill(line), "\n"]);
  const query = fill(start < 0 ? body : body.slice(0, start)).map((part): Template[number] =>
    isReference(part) ? { ...part, escape: "json" } : JSON.stringify(part).slice(1, -1),
  );
  return ['{"query":"', ...query, '","variables":', ...(start < 0 ? ["{}"] : fill(body.slice(start))), "}"];
}
