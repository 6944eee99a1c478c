import { Secrets } from "#evidence";
import { Source } from "#formats";
import { readHar } from "./har.js";
import { readHttpFile } from "./http-file.js";
import { isReference, type RequestFile, shown } from "./request.js";

/** The pairs grow with the square of this. */
const MOST_REQUESTS = 500;

/** Reads a `.http` file or a HAR. Throws, naming the line, what it cannot read. `label` is how events name the file. */
export function readRequests(
  path: string,
  { label, environment }: { label?: string; environment?: string | undefined } = {},
): RequestFile {
  const source = new Source(path, label);
  try {
    const isHar = /\.har(?:\.gz)?$/i.test(path) || /^\s*\{\s*"/.test(source.head);
    const file = isHar ? readHar(source) : readHttpFile(source, environment);
    const { length } = file.requests;
    if (length === 0) throw source.bad(1, "the file has no requests to a service");
    if (length > MOST_REQUESTS)
      throw source.bad(1, `the file has ${length} requests, and probe takes at most ${MOST_REQUESTS}`);
    settleNames(file);
    return file;
  } finally {
    source.close();
  }
}

/** What the file says, in the shape in which credentials are looked for. */
export const contentsOf = ({ requests, variables }: RequestFile): unknown => [
  new Map(variables),
  requests.map(({ target, headers, body, cookies = [] }) => ({
    texts: [target, body].map((template) => shown(template.map((part) => (isReference(part) ? " " : part)))),
    headers: headers
      .filter(([, value]) => value.every((part) => typeof part === "string"))
      .map(([name, value]) => [name, shown(value)]),
    cookie: cookies.map((pair) => pair.join("=")),
  })),
];

/** Names go into receipts and the scenario file, so they hold no credential, and no two are equal. */
function settleNames(file: RequestFile): void {
  const secrets = new Secrets();
  secrets.findIn(contentsOf(file));
  const taken = new Set<string>();
  for (const request of file.requests) {
    // A name that the user chose stays, even if it is also a password.
    const stem = request.name.startsWith(`${request.method} /`)
      ? (secrets.conceal(request.name) as string).replace(/⟦.*?⟧/g, "{secret}")
      : request.name;
    request.name = stem;
    for (let copy = 2; taken.has(request.name); copy++) request.name = `${stem} (${copy})`;
    taken.add(request.name);
  }
}
