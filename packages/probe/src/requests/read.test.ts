import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isBadInput } from "#evidence";
import { scratch } from "../../../../testing/project.js";
import { messageFor, send } from "../play/message.js";
import { readRequests } from "./read.js";

const read = (text, files = {}, options = {}) => {
  const name = text.startsWith?.('{"log"') ? "r.har" : "r.http";
  return readRequests(join(scratch({ "package.json": "{}", [name]: text, ...files }), name), options);
};
const answer = (body = {}, headers = []) => ({
  status: 200,
  headers,
  body: Buffer.from(typeof body === "string" ? body : JSON.stringify(body)),
});

/** What a service at port 9 is sent, if it answers so. */
async function played(file, ...responses) {
  const [sent, received] = [[], []];
  const request = async (target, { method, headers, body }) =>
    received.push({ method, target, ...Object.fromEntries(headers), body: String(body) });
  for (const [position, each] of file.requests.entries()) {
    const message = messageFor(each, sent);
    await send({ url: "http://127.0.0.1:9", request }, message, file.origins);
    sent.push({ position, message, response: responses[position] ?? answer() });
  }
  return received;
}

const VS_CODE = `@base = http://localhost:3000
@token = {{login.response.body.$.access-token}}

# @name login
POST {{base}}/login HTTP/1.1
Origin: http://127.0.0.1:3000
Content-Length: 1
Content-Type: application/json

{"user": "ann",

 "back": "{{base}}/home"}

# a comment on the next request
###
// @name = order
PUT {{base}}/orders/{{login.response.body.cart.items[1].id}}
    ?page=2
    &user={{login.request.body.$.user}}
Authorization: Bearer {{token}}
Cookie: {{login.response.headers.Set-Cookie}}

### Read it
{{base}}/orders?all
`;
const LOGIN = answer({ "access-token": "t1", cart: { items: [{ id: 4 }, { id: 5 }] } }, [
  ["set-cookie", "sid=s1; Path=/; HttpOnly; Secure; Domain=shop.example"],
  ["set-cookie", "admin=1; Path=/admin"],
]);

test("a REST Client file is sent to the live port, with what earlier responses gave", async () => {
  const file = read(VS_CODE);
  expect(file.requests.map(({ name }) => name)).toEqual(["login", "order", "GET /orders"]);
  expect(await played(file, LOGIN)).toEqual([
    {
      method: "POST",
      target: "/login",
      Origin: "http://127.0.0.1:9",
      "Content-Type": "application/json",
      body: '{"user": "ann",\n\n "back": "http://127.0.0.1:9/home"}',
    },
    {
      method: "PUT",
      target: "/orders/5?page=2&user=ann",
      Authorization: "Bearer t1",
      Cookie: "sid=s1; admin=1",
      body: "",
    },
    { method: "GET", target: "/orders?all", Cookie: "sid=s1", body: "" },
  ]);
});

test.each([
  ["a BOM and CRLF", `\ufeff${VS_CODE.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\ufeff${VS_CODE}`, "utf16le")],
  ["a lower-case method and spaces after a header", VS_CODE.replace("POST", "post").replace("json\n", "json  \n")],
])("it reads alike with %s", async (_, text) => {
  expect(await played(read(text), LOGIN)).toEqual(await played(read(VS_CODE), LOGIN));
});

test("a JetBrains file takes its variables from its environment and its response handlers", async () => {
  const text = `POST {{host}}/login
Authorization: Basic ann {{password}}
Content-Type: application/x-www-form-urlencoded

a = 1 &
b = {{$random.uuid}}

> {%
  client.test("ok", function () { client.assert(response.status === 200); });
  const { log } = client;
  const data = response.body.data;
  client.global.set("id", data.items[0]["id"]);
  client.global.set('where', response.headers.valueOf("Location"))
%}
>> out.json

###
# @no-cookie-jar
DELETE {{where}}/{{id}}
`;
  const files = {
    "http-client.env.json": '{ "dev": { "host": "localhost:8080" }, /* live */ "prod": { "host": "shop.example", }}',
    "http-client.private.env.json": '{ "dev": { "password": "pw" } }',
  };
  const response = answer({ data: { items: [{ id: 7 }] } }, [
    ["location", "https://elsewhere.example/carts"],
    ["set-cookie", "a=1"],
  ]);
  const [login, remove] = await played(read(text, files), response);
  expect(login).toMatchObject({
    target: "/login",
    Authorization: `Basic ${btoa("ann:pw")}`,
    body: expect.stringMatching(/^a=1&b=[\da-f-]{36}$/),
  });
  expect(remove).toEqual({ method: "DELETE", target: "/carts/7", body: "" });
  expect((await played(read(text, files), response))[0].body).toBe(login.body);
  expect(() => read(text, files, { environment: "prod" })).toThrow(
    "r.http:2: the variable {{password}} is not defined",
  );
});

test("a line that is commented out is no part of a body", async () => {
  const [{ body }] = await played(read('POST /\n\n# why\n{\n  // "old": 1,\n  "url": "//a#b"\n}'));
  expect(JSON.parse(body)).toEqual({ url: "//a#b" });
});

test("a body comes from a file, with its variables if it asks, and GraphQL becomes JSON", async () => {
  const text = `@n = 1
POST /a
Content-Type: multipart/form-data; boundary=b

--b

< ./body.txt
--b--
###
POST /b

<@ body.txt
###
GRAPHQL /c

query { a(n: "{{n}}") }

{"n": {{n}}}`;
  const bodies = (await played(read(text, { "body.txt": "n={{n}}" }))).map(({ body }) => body);
  expect(bodies.slice(0, 2)).toEqual(["--b\r\n\r\nn={{n}}\r\n--b--\r\n", "n=1"]);
  expect(JSON.parse(bodies[2])).toEqual({ query: 'query { a(n: "1") }\n\n', variables: { n: 1 } });
});

test.each([
  ["", "1: the file has no requests"],
  ["\nhello there", "2: expected a request"],
  ['POST /a\n{"a": 1}', "2: expected a header"],
  ["POST /a\n\n{}\n\nPOST /b", "5: a line with ### must come between"],
  ["GET /a\nX: {{nope}}", "2: the variable {{nope}} is not defined"],
  ["@a = {{a}}\nGET /{{a}}", "1: the variable {{a}} is defined by itself"],
  ["GET /{{b.response.body.$.id}}", "1: {{b.response.body.$.id}} refers to no request"],
  [
    "GET /{{b.response.body.$.id}}\n###\n# @name b\nGET /",
    '1: {{b.response.body.$.id}} refers to "b", which is not sent before it',
  ],
  ["# @name b\nGET /\n###\nGET /{{b.response.body.$[}}", "4: $[ is not a JSONPath"],
  ["GET /{{$aadToken}}", "1: {{$aadToken}} is unknown"],
  ["POST /a\n\n< gone.json", "3: "],
  ["GET ws://localhost/a", "1: this is not an http or https URL"],
  ["GET /a\n\n> {% client.global.set('x', f(1))", "3: this script has no %}"],
  ["GET /a\n\n> {% client.global.set('x', f(1)) %}\n###\nGET /{{x}}", "5: {{x}} is worked out by the script at line 3"],
  ["GET /a\nX: {{open", "2: this {{ has no }}"],
  ['{"log":{"entries":[\n{"request":{}}]}}', "2: the entry has no startedDateTime"],
])("%j is refused, with its line", (text, message) => {
  expect(() => read(text)).toThrow(`:${message}`);
});

test("a file that has lost any piece is read, or refused with a line", () => {
  const property = fc.property(fc.nat(VS_CODE.length), fc.nat(30), (at, length) => {
    try {
      read(VS_CODE.slice(0, at) + VS_CODE.slice(at + length));
    } catch (error) {
      expect([isBadInput(error), error.message]).toEqual([true, expect.stringMatching(/r\.http:\d+: /)]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test("names differ, and hold no credential", () => {
  const { requests } = read("GET /a\n###\nGET /a?b\n###\nPOST /reset/k7Qz0pLm42\nX-Token: k7Qz0pLm42");
  expect(requests.map(({ name }) => name)).toEqual(["GET /a", "GET /a (2)", "POST /reset/{secret}"]);
});

function harOf(...entries) {
  const pairs = (headers) => Object.entries(headers).map(([name, value]) => ({ name, value }));
  const entry = ([method, url, { headers = {}, body, sets = {}, gives = {} } = {}], at) => ({
    startedDateTime: new Date(at).toISOString(),
    time: 1,
    request: {
      method,
      url,
      headers: pairs({ ...headers, ...(typeof body === "object" && { "Content-Type": "application/json" }) }),
      postData: body && { text: body.trim?.() ?? JSON.stringify(body) },
    },
    response: { status: 200, headers: pairs(sets), content: { text: gives.trim?.() ?? JSON.stringify(gives) } },
  });
  return JSON.stringify({ log: { entries: entries.map(entry) } });
}

test("a HAR's ids, tokens and cookies are those of the live responses, and other origins and static files are skipped", async () => {
  const site = "https://shop.example";
  const file = read(
    harOf(
      [
        "GET",
        `${site}/`,
        { sets: { "Content-Type": "text/html" }, gives: '<form> <input name="csrf" value="c5rf-0ld-1">' },
      ],
      ["GET", `${site}/app.js`],
      ["POST", "https://stats.example/hit"],
      ["POST", "https://stats.example/hit"],
      [
        "POST",
        `${site}/login`,
        {
          headers: { Origin: site, "Content-Type": "application/x-www-form-urlencoded" },
          body: "csrf=c5rf-0ld-1&name=ann",
          sets: { "Set-Cookie": "sid=0ld-session" },
          gives: { token: "0ld-t0ken-1", user: { id: 1 } },
        },
      ],
      [
        "POST",
        `${site}/orders`,
        {
          headers: { Authorization: "Bearer 0ld-t0ken-1", Cookie: "sid=0ld-session; theme=dark" },
          body: { productId: 1, count: 1, userId: 1 },
          gives: { id: 1 },
        },
      ],
      ["PUT", `${site}/orders/1/pay?n=1`],
    ),
  );
  expect(file.requests.map(({ name }) => name)).toEqual([
    "GET /",
    "POST /login",
    "POST /orders",
    "PUT /orders/{id}/pay",
  ]);
  expect(file.notes).toEqual([`The service is ${site}. Skipped: 2 for other origins, and 1 for static files.`]);
  const live = [
    answer('<input value="n/w" name="csrf">'),
    answer({ token: "new", user: { id: 20 } }, [["set-cookie", "sid=fresh"]]),
    answer({ id: 30 }),
  ];
  expect((await played(file, ...live)).slice(1)).toMatchObject([
    { Origin: "http://127.0.0.1:9", body: "csrf=n%2Fw&name=ann" },
    { Authorization: "Bearer new", Cookie: "theme=dark; sid=fresh", body: '{"productId":1,"count":1,"userId":20}' },
    { target: "/orders/30/pay?n=1" },
  ]);
});
