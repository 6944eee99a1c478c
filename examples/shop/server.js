// A shop that keeps its gift cards in files. It knows nothing of Inquest, and has one race.
import { randomUUID } from "node:crypto";
import { readFile, rename, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";

const pathOf = (name) => join(process.env.DATA_DIR, `${encodeURIComponent(name)}.json`);
const load = (name) => readFile(pathOf(name), "utf8").then(JSON.parse, () => undefined);

async function save(name, value) {
  const draft = pathOf(randomUUID());
  await writeFile(draft, JSON.stringify(value));
  await rename(draft, pathOf(name));
}

const routes = {
  async "POST /cards"({ code, balance }) {
    await save(code, { balance, createdAt: new Date() });
    return [201, { code }];
  },

  async "POST /payments"({ code, amount }) {
    const card = await load(code);
    if (!card || card.balance < amount) return [402, { error: "the card does not cover that" }];
    await save(code, { ...card, balance: card.balance - amount });
    return [200, { paid: amount }];
  },
};

createServer(async (request, response) => {
  const route = routes[`${request.method} ${request.url}`];
  const [status, body] = route ? await route(await json(request)) : [404, { error: "no such route" }];
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}).listen(process.env.PORT, "127.0.0.1");
