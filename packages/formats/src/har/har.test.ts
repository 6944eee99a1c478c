import fc from "fast-check";
import { expect, test } from "vitest";
import { encode, isGap } from "#evidence";
import { fate, reader, savings } from "../fixtures/files.js";

const headers = (fields) => Object.entries(fields).map(([name, value]) => ({ name, value }));
const entry = ({ request, response, ...rest } = {}) => ({
  startedDateTime: "2024-01-01T00:00:00.000Z",
  time: 10,
  request: { method: "GET", url: "http://localhost/a", headers: [], ...request },
  response: { status: 200, headers: [], content: { size: 2, text: "é" }, ...response },
  ...rest,
});
const harOf = (entries) => JSON.stringify({ log: { version: "1.2", pages: [{ entries: 1 }], entries } }, null, 1);
const eventsOf = (...entries) => reader()(harOf(entries)).run.events;
const shown = (body) => (isGap(body) ? "gap" : Buffer.from(body).toString("latin1"));

test("an entry becomes the HTTP driver's action", () => {
  const request = { method: "POST", headers: headers({ ":path": "/a", Accept: "*/*" }), postData: { text: "hi" } };
  const response = { status: 201, headers: headers({ Vary: "a\nb", "Content-Encoding": "gzip" }) };
  expect(eventsOf(entry({ request, response }))).toMatchObject([
    {
      kind: "action",
      via: "http",
      outcome: "ok",
      source: "h:10",
      input: { method: "POST", url: "http://localhost/a", headers: [["Accept", "*/*"]], body: Buffer.from("hi") },
      output: {
        status: 201,
        headers: [
          ["Vary", "a"],
          ["Vary", "b"],
          ["Content-Encoding", "gzip"],
        ],
        body: Buffer.from("é"),
        decoded: true,
      },
    },
  ]);
});

test.each([
  [{ content: { size: 2, text: "/wA=", encoding: "base64" } }, "\xff\0"],
  [{ content: { size: 0 } }, ""],
  [{ status: 304, content: { size: 6, text: "cached" } }, ""],
  [{ content: { size: 9 } }, "gap"],
  [{ content: { size: 9, text: "" } }, "gap"],
  [{ content: { size: 0 }, headers: headers({ "content-length": "9" }) }, "gap"],
  [{ content: { size: 2 ** 21, text: "a".repeat(2 ** 20) } }, "gap"],
  [{ _error: "net::ERR_CONNECTION_RESET" }, "gap"],
])("a response's body is there, empty or a gap: %#", (response, body) => {
  expect(shown(eventsOf(entry({ response }))[0].output.body)).toBe(body);
});

test.each([
  [{}, ""],
  [{ bodySize: 5 }, "gap"],
  [{ postData: { mimeType: "application/x-www-form-urlencoded", params: headers({ a: "1 &" }) } }, "a=1+%26"],
  [{ postData: { mimeType: "multipart/form-data", params: headers({ a: "1" }) } }, "gap"],
])("a request's body is there, empty or a gap: %#", (request, body) => {
  expect(shown(eventsOf(entry({ request }))[0].input.body)).toBe(body);
});

test.each([
  ["https://ann:p@ss@localhost:8443/a", "https://localhost:8443/a"],
  ["http://localhost/@ann", "http://localhost/@ann"],
  ["http://localhost?to=ann@localhost", "http://localhost?to=ann@localhost"],
])("a URL keeps all but its name and password: %s", (url, kept) => {
  expect(eventsOf(entry({ request: { url } }))[0].input.url).toBe(kept);
});

test("a request with no response is unknown, or refused if it was never sent", () => {
  const responses = [{ status: 0 }, { status: undefined }, { status: -1, _failureText: "net::ERR_CONNECTION_REFUSED" }];
  expect(eventsOf(...responses.map((response) => entry({ response })))).toMatchObject([
    { outcome: "unknown", end: undefined, output: undefined },
    { outcome: "unknown" },
    { outcome: "refused", error: { message: "net::ERR_CONNECTION_REFUSED" } },
  ]);
});

test("times order the entries across zones, and equal times are concurrent", () => {
  const at = (startedDateTime) => entry({ startedDateTime });
  const events = eventsOf(
    at("2024-01-01T01:00:00.021+01:00"),
    at("2024-01-01T00:00:00Z"),
    at("2024-01-01T00:00:00.01Z"),
  );
  expect(events.map(({ id, time }) => [id, time])).toEqual([
    [0, 0],
    [1, 10],
    [2, 21],
  ]);
  expect(events[1].start).toBe(events[0].end);
  expect(events[2].start).toBeGreaterThan(events[1].end);
});

test("secret headers are concealed, and so are their tokens in earlier bodies and in URLs", () => {
  const issued = {
    content: { text: '{"token":"tok-12345678"}' },
    headers: headers({ "Set-Cookie": "a=1\nb=crumb-1234" }),
  };
  const used = { url: "http://localhost/?s=crumb-1234", headers: headers({ authorization: "Bearer tok-12345678" }) };
  const { run } = reader()(harOf([entry({ response: issued }), entry({ request: used }), entry({ request: used })]));
  expect(encode(run).toString()).not.toMatch(/tok-123|crumb|a=1/);
  expect(run.events[1].input.headers).toEqual(run.events[2].input.headers);
  expect(run.secrets).toBeGreaterThan(0);
});

test.each([
  [{ startedDateTime: "yesterday" }, "no startedDateTime"],
  [{ request: { url: undefined } }, "no url"],
  [{ response: { status: "fine" } }, "no status"],
  [{ response: { headers: [{ value: "x" }] } }, "lacks its name"],
  [{ response: { content: { text: "<html>", encoding: "base64" } } }, "marked as base64"],
])("a bad entry is named by its line: %j", (fields, cause) => {
  expect(() => eventsOf(entry(fields))).toThrow(new RegExp(`h:10: .*${cause}`));
});

test("a HAR reads alike however it was saved", () => {
  const read = reader();
  const text = harOf([entry(), entry()]);
  const bare = ({ run }) => run.events.map((event) => ({ ...event, source: "" }));
  const expected = bare(read(text));
  fc.assert(
    fc.property(savings, (save) => void expect(bare(read(save(text)))).toEqual(expected)),
    { seed: 1 },
  );
});

test("a HAR that is cut, or has lost any piece of punctuation, gives an error or a gap", () => {
  const read = reader();
  const text = harOf([entry(), entry()]);
  for (let at = 0; at < text.length; at++) {
    expect(fate(() => read(text.slice(0, at)))).not.toBe("whole");
    if ('{}[]",'.includes(text[at])) expect(fate(() => read(text.slice(0, at) + text.slice(at + 1)))).not.toBe("whole");
  }
  expect(read(text.slice(0, -40)).run.events).toMatchObject([{ outcome: "ok" }, { name: "gap" }]);
});

test.each([
  ["bytes with no charset", { text: "\u0001\u00ff\u00fe" }, 3, "\x01\xff\xfe"],
  ["UTF-8", { text: "é" }, 2, "\xc3\xa9"],
  ["bytes that are not the UTF-8 that they claim", { text: "é\udcff😀" }, 7, "\xc3\xa9\xff\xf0\x9f\x98\x80"],
  ["another charset", { text: "日本", mimeType: "text/plain; charset=Shift_JIS" }, 4, "gap"],
])("mitmproxy's text for %s gives the bytes that were sent, or a gap", (_title, content, size, bytes) => {
  const request = { method: "POST", bodySize: size, postData: content };
  const [{ input, output }] = eventsOf(
    entry({ request, response: { content: { ...content, size: 40, compression: size - 40 } } }),
  );
  expect([shown(input.body), shown(output.body)]).toEqual([bytes, bytes]);
});

test("in mitmproxy's words, a failure to connect is refused, and a streamed body is a gap", () => {
  const failed = (_error) => entry({ response: { status: 0, _error } });
  const events = eventsOf(
    failed("[Errno 111] Connect call failed ('127.0.0.1', 9)"),
    failed("[Errno -2] Name or service not known"),
    failed("server closed connection"),
    entry({ response: { content: { size: 0, text: null } } }),
  );
  expect(events.map(({ outcome }) => outcome)).toEqual(["refused", "refused", "unknown", "ok"]);
  expect(shown(events[3].output.body)).toBe("gap");
});
