// Sells the seats of a show. GUARD says what keeps two buyers from the same last seat.
import { createServer } from "node:http";
import { Mutex } from "async-mutex";
import pg from "pg";

const { DATABASE_URL, GUARD, PORT } = process.env;
const pool = new pg.Pool({ connectionString: DATABASE_URL, max: 4 });
const mutex = new Mutex();

await pool.query(`
  create table if not exists shows (id int primary key, seats int not null);
  create table if not exists tickets (id serial primary key, show_id int not null references shows);
  insert into shows values (1, 1) on conflict do nothing`);

async function sell() {
  const client = await pool.connect();
  try {
    await client.query("begin");
    const { rows } = await client.query(
      `select seats from shows where id = 1${GUARD === "row-lock" ? " for update" : ""}`,
    );
    const [{ seats }] = rows;
    if (seats > 0) {
      await client.query("update shows set seats = $1 where id = 1", [seats - 1]);
      await client.query("insert into tickets (show_id) values (1)");
    }
    await client.query("commit");
    return seats > 0;
  } catch (error) {
    await client.query("rollback");
    throw error;
  } finally {
    client.release();
  }
}

createServer((_request, response) => {
  (GUARD === "mutex" ? mutex.runExclusive(sell) : sell()).then(
    (sold) => response.writeHead(sold ? 201 : 409).end(),
    (error) => response.writeHead(500).end(error.message),
  );
}).listen(PORT, "127.0.0.1");
