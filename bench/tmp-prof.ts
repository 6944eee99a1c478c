import { readdirSync, readFileSync } from "node:fs";
import { Session as I } from "node:inspector/promises";
import { always, scenario } from "inquest";
import { exchanges } from "inquest/http";
import { service } from "inquest/service";
import { onEventLoopEmpty, search, Session } from "#runner";
import { invite } from "../domains/services/better-auth.scenario.js";
const name = process.argv[2]!, N = 100;
function cpu(pid = "self", out = {}) { try { const label = pid + " " + readFileSync(`/proc/${pid}/cmdline`, "utf8").slice(0, 45).replaceAll("\0", " ");
  for (const t of readdirSync(`/proc/${pid}/task`)) { const r = (f) => readFileSync(`/proc/${pid}/task/${t}/${f}`, "utf8").split(" "); const k = label + (t == (pid == "self" ? process.pid : pid) ? "" : " threads"); out[k] = (out[k] ?? 0) + Number(r("schedstat")[0]) / 1e6; for (const c of r("children")) if (c) cpu(c, out); } } catch {} return out; }
const session = new Session({ root: ".", worker: 0, onIdle: onEventLoopEmpty, importFresh: (f) => import(f) });
const prepare = async (auth) => { if (name == "seats") return { path: "/tickets" }; const { invitationId, cookie } = await invite(auth); return { path: "/api/auth/organization/accept-invitation", headers: { origin: auth.url, cookie, "content-type": "application/json" }, body: JSON.stringify({ invitationId }) }; };
const send = ({ system }) => { const { path, ...init } = system.prepared; return system.request(path, { method: "POST", ...init }); };
const s = scenario({ name, timeout: 60000, setup: (w) => service(w, name, { command: [process.execPath, "server.js"], cwd: `domains/services/${name}`, stores: { DATABASE_URL: "postgres" }, prepare }), actors: { a: send, b: send }, claims: { ok: always(exchanges(), ({ output }) => output.status < 500) } });
await search(session, s, { seed: 1, strategy: "mix", from: 0, to: N });
const a = cpu(); await search(session, s, { seed: 2, strategy: "mix", from: 0, to: N }); const b = cpu();
for (const k in b) if (b[k] - (a[k] ?? 0) > 10) console.log(k, ((b[k] - (a[k] ?? 0)) / N).toFixed(2));
if (process.argv[3]) { const i = new I(); i.connect(); await i.post("Profiler.enable"); await i.post("Profiler.start");
await search(session, s, { seed: 3, strategy: "mix", from: 0, to: 50 });
const { profile } = await i.post("Profiler.stop"); const m = {};
for (const n of profile.nodes) { const k = n.callFrame.functionName + " " + n.callFrame.url.split("/").slice(-2).join("/"); m[k] = (m[k] ?? 0) + n.hitCount; }
console.log(Object.entries(m).sort((x, y) => y[1] - x[1]).slice(0, 28).map(([k, v]) => v + " " + k).join("\n")); }
await session.close();
