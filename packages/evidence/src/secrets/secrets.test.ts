import { brotliCompressSync, deflateRawSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { acted, observed } from "../fixtures/sample.js";
import { encode, holdsSecret, isGap, Secrets } from "../index.js";

function secretsOf(...values) {
  const secrets = new Secrets();
  for (const value of values) secrets.add(value);
  return secrets;
}

/** At each place, tries every secret, longest first. */
function redactSlowly(text, values) {
  const longestFirst = values.toSorted((a, b) => b.length - a.length);
  let result = "";
  for (let at = 0; at < text.length;) {
    const found = longestFirst.find((value) => text.startsWith(value, at));
    result += found ? `⟦secret ${values.indexOf(found) + 1}⟧` : text[at];
    at += found?.length ?? 1;
  }
  return result;
}

test("redaction of text and of bytes agrees with a simple search, and a second pass changes nothing", () => {
  // `š` has the same low byte as `a`; `1`, `s` and `e` are in the placeholders.
  const unit = fc.constantFrom("a", "š", "1", "s", "e", ".", "$");
  const values = fc.uniqueArray(fc.string({ unit, minLength: 1, maxLength: 5 }), { minLength: 1, maxLength: 6 });
  const property = fc.property(values, fc.array(fc.oneof(fc.nat(), unit)), (named, parts) => {
    const text = parts.map((part) => (typeof part === "number" ? named[part % named.length] : part)).join("");
    const secrets = secretsOf(...named);
    const wanted = redactSlowly(text, named);
    expect(secrets.redact(text)).toBe(wanted);
    expect(secrets.redact(Buffer.from(text)).toString()).toBe(wanted);
    expect(secrets.redact(wanted)).toBe(wanted);
  });
  fc.assert(property, { seed: 4, numRuns: 200 });
});

test("a secret is in no part of a stored event", () => {
  const secret = "hunter2-é";
  const error = Object.assign(new Error(`bad ${secret}`, { cause: secret }), { [secret]: 1 });
  const places = [{ [secret]: [secret] }, new Map([[secret, new Set([secret])]]), Object(secret), new RegExp(secret)];
  const binary = [Buffer.from(`x${secret}`), new TextEncoder().encode(secret).buffer];
  const events = [
    acted({ name: `GET /${secret}`, actor: secret, input: places, output: binary, error, ambient: { env: secret } }),
    { kind: "incident", id: 1, name: "uncaught-error", actor: "a", time: 0, start: 0, message: secret, error },
    { kind: "fault", id: 2, name: "drop", actor: "a", time: 0, start: 0, target: secret },
  ];
  for (const event of events) {
    expect(encode(event).includes(secret)).toBe(true);
    const stored = encode(secretsOf(secret).redactEvent(event));
    expect([stored.includes(secret), holdsSecret(stored)]).toEqual([false, true]);
  }
});

test("equal secrets get equal placeholders, as text or as bytes", () => {
  const secrets = secretsOf("first", Buffer.from("second"), Buffer.from("first"), "");
  expect(secrets.redact(["second", "first", "first"])).toEqual(["⟦secret 2⟧", "⟦secret 1⟧", "⟦secret 1⟧"]);
  expect(secrets.count).toBe(2);
});

test("a secret that is not text is replaced in bytes, and spoils a wider array", () => {
  const secrets = secretsOf(Uint8Array.of(0xff, 0xfe));
  expect(secrets.redact(Buffer.of(0x41, 0xff, 0xfe)).toString()).toBe("A⟦secret 1⟧");
  expect(secrets.redact("\ufffd\ufffd")).toBe("\ufffd\ufffd");
  expect(isGap(secrets.redact(Uint16Array.of(0xfeff)))).toBe(true);
});

test("long secrets with one beginning are told apart", () => {
  const stem = "k".repeat(5000);
  expect(secretsOf(`${stem}a`, `${stem}b`).redact(`${stem}b ${stem}a`)).toBe("⟦secret 2⟧ ⟦secret 1⟧");
});

test("a run can name a new secret for each of many events", () => {
  const secrets = new Secrets();
  const values = Array.from({ length: 2000 }, (_, at) => {
    secrets.add(`eyJ-token-${at}.`);
    return secrets.redactEvent(observed(`sent eyJ-token-${at}.`)).value;
  });
  expect(values.filter((value, at) => value !== `sent ⟦secret ${at + 1}⟧`)).toEqual([]);
});

test("credentials in headers are concealed there and wherever else they appear", () => {
  const secrets = new Secrets();
  const headers = secrets.concealHeaders([
    ["AUTHORIZATION", "Bearer abcdefgh"],
    ["Cookie", "a=1; session=12345678"],
    ["set-cookie", "id=zyxwvuts; Domain=example.test"],
    ["Accept", "*/*"],
  ]);
  expect(headers.map(([, value]) => value)).toEqual(["⟦secret 1⟧", "⟦secret 2⟧", "⟦secret 3⟧", "*/*"]);
  expect(secrets.conceal("abcdefgh 12345678 zyxwvuts 1 example.test")).toBe(
    "⟦secret 4⟧ ⟦secret 5⟧ ⟦secret 6⟧ 1 example.test",
  );
});

function stored(event, secrets = new Secrets()) {
  secrets.findInEvent(event);
  return secrets.redactEvent(event);
}
const kept = (value, secrets) => stored(observed(value), secrets).value;
const S = "k7Qz0pLm42";

test.each([
  [{ password: S }],
  [{ options: { clientSecret: S } }],
  [{ AWS_SECRET_ACCESS_KEY: S }],
  [{ PGPASSWORD: S }],
  [{ apiKeys: { prod: S } }],
  [{ tokens: { access: S } }],
  [{ cookies: Object.assign(Object.create(null), { sid: S }) }],
  [{ password_confirmation: S }],
  [{ privateKey: Buffer.from(S) }],
  [{ "set-cookie": [`sid=${S}; Path=/`] }],
  [{ headers: [["X-Api-Key", S]] }],
  [{ name: "Private-Token", value: S }],
  [new Map([["refresh_token", S]])],
  [Object.assign(new Error("500"), { config: { headers: { Authorization: `Token ${S}` } } })],
  [["Host", "a", "X-Auth-Token", S]],
  [["--port", "1", "--requirepass", S]],
  [`redis-server --requirepass ${S} --port 1`],
  [`mysql --password=${S}`],
  [`export GITHUB_TOKEN="${S}"`],
  [`line\\nNPM_TOKEN=${S}\\nmore`],
  [`host=db password=${S} user=a`],
  [`/x?a=1&access_token=${S}`],
  [`user%5Bpassword%5D=${S}&a=1`],
  [`postgres://shop:${S}@localhost/shop`],
  [`redis://:${S}@localhost`],
  [`curl -H 'X-Api-Key: ${S}' -s`],
  [`GET / HTTP/1.1\r\nCookie: a=1; sid=${S}\r\n`],
  [`sent Bearer ${S} twice`],
  [`Basic ${btoa(`ann:${S}`)}`],
  [`db:\n  password: ${S}\n`],
  [`{ apiKey: '${S}' }`],
  [{ privateKeyPem: S }],
  [`Server=db;Pwd=${S};`],
  [`/in?next=${encodeURIComponent(`/x?token=${S}&a=1`)}`],
  [['INSERT INTO "users" ("name", "password") VALUES ($1, $2), (lower($3), $4)', ["a", "b", "c", S]]],
  [["update `users` set `name` = ?, `api_key` = ? where id = ?", ["ann", S, 1]]],
  [["SELECT 1 FROM users u WHERE u.token = $1", [S]]],
  [`insert into users (name, password) values ('o''brien', '${S}')`],
  [`CREATE ROLE shop PASSWORD '${S}'`],
  [`CREATE USER shop IDENTIFIED BY '${S}'`],
  [`<Password>${S}</Password>`],
  [JSON.stringify({ body: JSON.stringify({ token: S }) })],
  [Buffer.from(JSON.stringify({ token: S }, null, 2))],
  [Buffer.from(`--b\r\nContent-Disposition: form-data; name="password"\r\n\r\n${S}\r\n--b--`)],
  [gzipSync(`{"token":"${S}"}`)],
])("the credential in %j is found, and replaced there and elsewhere", (value) => {
  const [there, elsewhere] = kept([value, `echo ${S}`]);
  expect(elsewhere).toMatch(/^echo ⟦secret \d⟧$/);
  expect([encode(there).includes(S), holdsSecret(encode(there))]).toEqual([false, true]);
});

test.each([
  [{ key: "customer:1042", token: 7, password: "short" }],
  [{ tokenType: "refresh-token-1", PASSWORD_FILE: "/run/secrets/db", PWD: "/home/ann/shop", author: "ann-12345" }],
  [{ nextPageToken: S, idempotencyKey: S, lockToken: S, bypass: S, sessionId: S }],
  [{ credentials: "same-origin" }],
  [{ credentials: { user: "ann-12345" }, token: { id: S }, tokens: { kind: "bearerToken" } }],
  [["password", "username", "token", "expiresAt"]],
  ["invalid token: signature mismatch. Basic arithmetic, and Bearer authentication."],
  ["const token = getToken(); use({ password: config.password }); API_TOKEN=$API_TOKEN"],
  ["update users set password = $1 where token = $2"],
  [["INSERT INTO users (password, name) VALUES ($1, $2) RETURNING concat($3)", ["short", S, S]]],
  ["http://localhost:3000/users/ann@example.test"],
])("%j holds no secret", (value) => {
  expect(kept(value)).toEqual(value);
});

test("a field of a Redis hash is a name, and a field that is only read is no value", () => {
  const inputOf = (name, input) => stored(acted({ kind: "call", name, input })).input;
  expect(inputOf("redis.hset", ["user:1", "name", "ann", "password", S]).at(-1)).toBe("⟦secret 1⟧");
  expect(inputOf("redis.hmget", ["user:1", "password", "address_2"]).at(-1)).toBe("address_2");
});

test("any credential is gone from each of the forms in which it is written", () => {
  const forms = [
    (text) => JSON.stringify({ note: text }),
    (text) => JSON.stringify(JSON.stringify(text)),
    (text) => `/a/${encodeURIComponent(text)}`,
    (text) => String(new URLSearchParams({ q: text })),
    ...["a", "an", "ann"].map((user) => (text) => Buffer.from(`${user}:${text}`).toString("base64")),
  ];
  const unit = fc.constantFrom(...'ab9+/=@ "\\&%é:');
  const property = fc.property(fc.string({ unit, minLength: 8 }), (password) => {
    for (const place of [{ password }, JSON.stringify({ password })]) {
      const [, ...written] = kept([place, ...forms.map((form) => form(password))]);
      expect(written.filter((text) => !holdsSecret(text))).toEqual([]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test.each([
  ["gzip", gzipSync],
  ["br", brotliCompressSync],
  ["deflate", deflateRawSync],
])("a body in %s is stored decoded if it holds a secret, and else as it was", (encoding, compress) => {
  const answer = (text) => ({ status: 200, headers: [["Content-Encoding", encoding]], body: compress(text) });
  const secrets = new Secrets();
  const { output } = stored(acted({ via: "http", output: answer(`{"token":"${S}"}`) }), secrets);
  expect([String(output.body), output.decoded]).toEqual(['{"token":"⟦secret 1⟧"}', true]);
  expect(stored(acted({ via: "http", output: answer("plain") }), secrets).output).toEqual(answer("plain"));
});

test("a URL's password that is short, or is its user's name, is replaced in that URL alone", () => {
  expect(kept(["pg://postgres:postgres@db/postgres", "pg://a:shop@db/shop", "postgres shop"])).toEqual([
    "pg://postgres:⟦secret 1⟧@db/postgres",
    "pg://a:⟦secret 2⟧@db/shop",
    "postgres shop",
  ]);
});

test("a secret that was found alters no name of an event, an actor or a field", () => {
  const event = acted({
    name: "customer-1",
    actor: "customer-1",
    input: { token: "customer-1", password: "password" },
  });
  expect(stored(event)).toMatchObject({
    name: "customer-1",
    actor: "customer-1",
    input: { token: "⟦secret 1⟧", password: "⟦secret 2⟧" },
  });
});

test("a revealed name, in any spelling, and a text of the drawn input are left alone", () => {
  const secrets = new Secrets();
  secrets.reveal("access_token");
  secrets.input = { word: "drawn-12345" };
  const value = { accessToken: S, url: `/?access_token=${S}`, password: "drawn-12345" };
  expect(kept({ ...value, secret: "other-12345" }, secrets)).toEqual({ ...value, secret: "⟦secret 1⟧" });
});

test("a credential in the environment is a secret of the runs that hold it", () => {
  vi.stubEnv("SHOP_API_KEY", S);
  vi.stubEnv("SHOP_URL", "pg://shop:in-a-url-1@db");
  const secrets = new Secrets();
  secrets.environmentOwner = {};
  const innocent = kept("nothing of the kind", secrets);
  vi.unstubAllEnvs();
  expect([innocent, secrets.count]).toEqual(["nothing of the kind", 0]);
  expect(kept(`/bot${S}/in-a-url-1`, secrets)).toBe("/bot⟦secret 1⟧/⟦secret 2⟧");
});

test("a value with a cycle, and a long text of names with no values, are searched to their ends", () => {
  const cycle = { text: 'token token:"'.repeat(20_000), token: S };
  cycle.self = cycle;
  expect(kept(cycle).self.token).toMatch(/^⟦secret \d⟧$/);
});
