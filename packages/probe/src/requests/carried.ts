/** Finds the ids and tokens that a recorded request took from an earlier response, since the live service will make others. */
import { unescape } from "node:querystring";
import { header, type HttpResponse, saysCredential } from "#evidence";
import { parsedJson } from "./json-path.js";
import type { Reference, Selector, Template } from "./request.js";
import { cookiesSetBy, fieldsOfPage, segmentsOf, select, textOf } from "./responses.js";

interface Offer extends Omit<Reference, "escape"> {
  /** The words around it, the nearest first: its own name, those of the objects that hold it, and its request's path. */
  context: string[];
}

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?|-?\d[\d.eE+-]*/g;

export const isIdName = (name: string): boolean =>
  /(?:^|[_\W])(?:id|pk|uu?id)s?$/i.test(name) || /[a-z](?:Id|ID|Uuid)s?$/.test(name);
/** Long, with no space, and neither a word nor a date: no two things share such a text by chance. */
const isDistinctive = (text: string): boolean =>
  /^\S{8,}$/.test(text) && /\d|[a-z][A-Z].*[a-z][A-Z]/.test(text) && !/^\d{4}-\d\d-\d\d/.test(text);
/** `orderId`, `order_ids` and `orders` are all about an `order`. */
const topicOf = (name: string): string =>
  name
    .replace(/[_-]?ids?$/i, "")
    .toLowerCase()
    .replace(/[^a-z]/g, "")
    .replace(/(?:ies|y|e?s|e)$/, "");

export class Carrier {
  readonly #offers = new Map<string, Offer[]>();
  /** What the user sent before any response had it is the user's own. */
  readonly #typed = new Set<string>();

  /** Notes what the response to the request at this position offers. */
  learn(request: number, path: string, response: HttpResponse): void {
    const around = segmentsOf(path.replace(/\?.*/, "")).reverse();
    const offer = (
      value: string | undefined,
      selector: Selector,
      names: string[],
      isId = isIdName(names[0] ?? ""),
    ): void => {
      if (!value || !(isId || isDistinctive(value) || (saysCredential(names[0] ?? "") && value.length >= 8))) return;
      if (this.#typed.has(value)) return;
      const offers = this.#offers.get(value) ?? this.#offers.set(value, []).get(value)!;
      if (offers.length > 0 && isDistinctive(value)) return;
      offers.push({
        request,
        selector,
        label: names[0] || "id",
        context: [...names, ...around].map(topicOf).filter(Boolean),
      });
    };
    const walk = (value: unknown, path: string, names: string[]): void => {
      if (typeof value === "string" || typeof value === "number") offer(String(value), { in: "json", path }, names);
      else if (Array.isArray(value)) value.forEach((item, at) => walk(item, `${path}[${at}]`, names));
      else
        for (const [key, item] of Object.entries(value ?? {}))
          walk(item, `${path}[${JSON.stringify(key)}]`, [key, ...names]);
    };

    const text = response.body instanceof Uint8Array ? textOf(response) : "";
    const json = parsedJson(text);
    if (json !== undefined) walk(json, "$", []);
    else if (/^\S+$/.test(text)) offer(text, { in: "body" }, []);
    else for (const [name, value] of fieldsOfPage(text)) offer(value, { in: "html", name }, [name]);
    for (const { key: name } of cookiesSetBy(response))
      offer(select(response, { in: "cookie", name }), { in: "cookie", name }, [name]);
    for (const [name, value] of response.headers) {
      if (/^etag$/i.test(name) || (saysCredential(name) && !/cookie/i.test(name)))
        offer(value, { in: "header", name }, [name]);
    }
    segmentsOf(header(response, "location") ?? "").forEach((value, segment, all) =>
      offer(value, { in: "header", name: "location", segment }, ["id", all[segment - 1] ?? ""], /^\d+$/.test(value)),
    );
  }

  /** A URL or a form, with a hole for each segment or value that a response gave. */
  inUrl(text: string): Template {
    const parts = text.split(/([/?&=])/);
    return parts.map((part, at) => {
      const name = parts[at - 2] ?? "";
      if (at % 2 === 1 || parts[at + 1] === "=") return part;
      const offer = this.#offerOf(unescape(part), name, parts[at - 1] === "/" || isIdName(unescape(name)));
      return offer ? { ...offer, escape: "url" } : part;
    });
  }

  inHeader(name: string, value: string): Template {
    if (/^referer$/i.test(name)) return [value];
    const whole = this.#offerOf(value, name, isIdName(name));
    return whole ? [whole] : value.split(/( )/).map((word) => this.#offerOf(word, name, false) ?? word);
  }

  inBody(bytes: Uint8Array, type: string): Template {
    const text = textOf({ body: bytes });
    if (/x-www-form-urlencoded/i.test(type)) return this.inUrl(text);
    if (/^multipart\//i.test(type)) return this.#inParts(Buffer.from(bytes));
    if (parsedJson(text) === undefined) return [bytes];
    const template: Template = [];
    let [done, name] = [0, ""];
    for (const { 0: token, 1: isKey, index } of text.matchAll(JSON_TOKEN)) {
      const quote = token.startsWith('"') ? 1 : 0;
      if (isKey) name = token.slice(1, token.lastIndexOf('"'));
      const offer = !isKey && this.#offerOf(quote ? (JSON.parse(token) as string) : token, name, isIdName(name));
      if (!offer) continue;
      template.push(text.slice(done, index + quote), { ...offer, escape: "json" });
      done = index + token.length - quote;
    }
    return [...template, text.slice(done)];
  }

  #inParts(bytes: Buffer): Template {
    const parts = bytes.toString("latin1").split(/(; name="([^"\r\n]*)"\r\n\r\n)([^\r\n]*)/);
    return parts.flatMap((part, at): Template => {
      const offer = at % 4 === 3 && this.#offerOf(part, parts[at - 1]!, isIdName(parts[at - 1]!));
      return at % 4 === 2 ? [] : [offer || Buffer.from(part, "latin1")];
    });
  }

  /** A short value, such as 7, is carried only to the place of an id, and from the response that is about the same thing. */
  #offerOf(value: string, name: string, isIdPlace: boolean): Reference | undefined {
    const offers = this.#offers.get(value);
    if (isDistinctive(value) && !offers) this.#typed.add(value);
    if (!offers || !(isIdPlace || value.length >= 8)) return undefined;
    const topic = topicOf(name);
    const distance = ({ context }: Offer): number => (context.includes(topic) ? context.indexOf(topic) : Infinity);
    const nearest = offers.reduce((best, each) => (distance(each) < distance(best) ? each : best));
    // `/products/1` has nothing to do with the user whose id is 1.
    if (distance(nearest) === Infinity && topic !== "" && value.length < 2) return undefined;
    const { request, selector, label } = distance(nearest) === Infinity ? offers.at(-1)! : nearest;
    return { request, selector, label };
  }
}
