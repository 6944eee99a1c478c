/** A browser's HAR as the requests that it made of one service. */
import { header, type HttpExchange, isGap } from "#evidence";
import { har, type Source } from "#formats";
import { Carrier } from "./carried.js";
import { isLoopback, isTransportHeader, type Request, type RequestFile, shown, spellingsOf } from "./request.js";
import { cookiesSetBy } from "./responses.js";

const STATIC_PATH =
  /\.(?:m?js|css|map|png|jpe?g|gif|svg|ico|webp|avif|woff2?|[ot]tf|eot|wasm|mp[34]|webm|webmanifest)$/i;
const STATIC_TYPE = /^(?:image|font|audio|video)\/|javascript|text\/css|text\/event-stream/i;
/** The live service would be asked about a cache that the browser had. */
const CACHE_HEADER = /^if-(?:none-match|modified-since)$/i;

const urlOf = ({ input }: HttpExchange): URL => new URL(input.url);
const isRead = ({ input }: HttpExchange): boolean => /^(?:GET|HEAD)$/i.test(input.method);

/** Files, streams and preflights: a browser asks for them by itself. */
function isStatic(exchange: HttpExchange): boolean {
  const { input, output } = exchange;
  if (input.method.toUpperCase() === "OPTIONS" || header(input, "upgrade")) return true;
  return (
    isRead(exchange) &&
    (STATIC_PATH.test(urlOf(exchange).pathname) || STATIC_TYPE.test((output && header(output, "content-type")) ?? ""))
  );
}

/** Of the origins on this machine, or else on the site of the first page, the one that got the most writes. */
function serviceOf(exchanges: HttpExchange[]): URL {
  const siteOf = (url: URL): string => (isLoopback(url) ? "" : url.hostname.split(".").slice(-2).join("."));
  const page =
    exchanges.find(({ output }) => output && /html/.test(header(output, "content-type") ?? "")) ?? exchanges[0]!;
  const sites = exchanges.map((each) => siteOf(urlOf(each)));
  const site = sites.includes("") ? "" : siteOf(urlOf(page));
  const weights = new Map<string, number>();
  for (const each of exchanges.filter((_, at) => sites[at] === site)) {
    const { origin } = urlOf(each);
    weights.set(origin, (weights.get(origin) ?? 0) + (isRead(each) ? 1 : exchanges.length));
  }
  return new URL([...weights].reduce((best, each) => (each[1] > best[1] ? each : best))[0]);
}

export function readHar(source: Source): RequestFile {
  const { run } = har.read(source, {});
  if (!run.complete) throw source.bad(source.lastLine, "the file is cut short");
  const all = (run.events as HttpExchange[]).toSorted((a, b) => a.time - b.time);
  const dynamic = all.filter(
    (each) => /^https?:/i.test(each.input.url) && URL.canParse(each.input.url) && !isStatic(each),
  );
  if (dynamic.length === 0) return { requests: [], origins: [], variables: [], notes: [] };
  const service = serviceOf(dynamic);
  const origins = spellingsOf(service);
  const own = dynamic.filter((each) => origins.includes(urlOf(each).origin));
  const notes = [
    `The service is ${service.origin}. Skipped: ${dynamic.length - own.length} for other origins, and ${all.length - dynamic.length} for static files.`,
  ];

  const carrier = new Carrier();
  const setCookies = new Set<string>();
  const requests: Request[] = [];
  for (const exchange of own) {
    const { input, output } = exchange;
    if (isGap(input.body)) {
      notes.push(`Skipped the request at ${exchange.source}: it has ${input.body.reason}.`);
      continue;
    }
    const { pathname, search } = urlOf(exchange);
    const path = carrier.inUrl(pathname);
    const isKept = (name: string): boolean =>
      !isTransportHeader(name) && !/^cookie$/i.test(name) && !(isRead(exchange) && CACHE_HEADER.test(name));
    const cookies = input.headers.flatMap(([name, value]) =>
      /^cookie$/i.test(name) ? [...value.matchAll(/([^=;\s]+)=([^;]*)/g)] : [],
    );
    requests.push({
      name: `${input.method.toUpperCase()} ${shown(path)}`,
      source: exchange.source!,
      method: input.method.toUpperCase(),
      target: [...path, ...carrier.inUrl(search)],
      headers: input.headers
        .filter(([name]) => isKept(name))
        .map(([name, value]) => [name, carrier.inHeader(name, value)]),
      body: carrier.inBody(input.body, header(input, "content-type") ?? ""),
      usesJar: true,
      cookies: cookies.flatMap(([, name, value]) =>
        setCookies.has(name!) ? [] : [[name!, value!] as [string, string]],
      ),
    });
    if (!output) continue;
    carrier.learn(requests.length - 1, pathname, output);
    for (const { key } of cookiesSetBy(output)) setCookies.add(key);
  }
  return { requests, origins, variables: [], notes };
}
