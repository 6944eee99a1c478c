/** The parts of a response that a later request can repeat. */
import { unescape } from "node:querystring";
import { Cookie } from "tough-cookie";
import { header, type HttpResponse } from "#evidence";
import { textAt } from "./json-path.js";
import type { Selector } from "./request.js";

export const textOf = ({ body }: { body: Uint8Array }): string => new TextDecoder().decode(body);

export const cookiesSetBy = ({ headers }: HttpResponse): Cookie[] =>
  headers.flatMap(([name, value]) => (name.toLowerCase() === "set-cookie" && Cookie.parse(value)) || []);

/** The values of a page's `<input>` and `<meta>` elements by their names, which is where it keeps its CSRF token. */
export function fieldsOfPage(html: string): Map<string, string> {
  const fields = new Map<string, string>();
  for (const [element] of html.matchAll(/<(?:input|meta)\s[^<>]*>/gi)) {
    const attribute = (name: string): string | undefined =>
      new RegExp(`\\s(?:${name})=(["'])(.*?)\\1`, "i").exec(element)?.[2];
    const [name, value] = [attribute("name"), attribute("value|content")];
    if (name && value && !fields.has(name)) fields.set(name, value);
  }
  return fields;
}

/** `undefined` if the response has no such part. */
export function select(response: HttpResponse, selector: Selector): string | undefined {
  switch (selector.in) {
    case "body":
      return textOf(response);
    case "json":
      return textAt(textOf(response), selector.path);
    case "html":
      return fieldsOfPage(textOf(response)).get(selector.name);
    case "cookie": {
      const cookie = cookiesSetBy(response).findLast(({ key }) => key === selector.name);
      return cookie && unescape(cookie.value);
    }
    case "header": {
      // It goes into a `Cookie` header, which takes every cookie and no attribute.
      if (selector.name.toLowerCase() === "set-cookie") {
        return (
          cookiesSetBy(response)
            .map((cookie) => cookie.cookieString())
            .join("; ") || undefined
        );
      }
      const value = header(response, selector.name);
      return selector.segment === undefined ? value : value && segmentsOf(value)[selector.segment];
    }
  }
}

/** The segments of a URL's path, then the names and values of its query. */
export const segmentsOf = (url: string): string[] =>
  url
    .replace(/^\w+:\/\/[^/]*/, "")
    .split(/[/?&=]/)
    .map((part) => unescape(part));
