/** Replaces everything that tells the time, and `Math.random`. */
import type { ServerResponse } from "node:http";
import type { Epoch } from "#evidence";
import type { Callable } from "../shapes.js";
import { replace } from "./replace.js";

export interface ClockGate {
  /** What one of the clocks reads, in milliseconds, for the running code; `undefined` leaves it to Node. */
  read(clock: keyof Epoch): number | undefined;
  random(): number | undefined;
}

interface Instant {
  toZonedDateTimeISO(zone: unknown): Record<string, Callable>;
}

interface TemporalApi {
  Instant: { fromEpochMilliseconds(milliseconds: number): Instant };
  Now: { timeZoneId(): string };
}

export function patchClocks(gate: ClockGate): void {
  function tell(
    owner: object,
    key: string,
    clock: keyof Epoch,
    virtual: (time: number, ...args: never[]) => unknown,
  ): void {
    replace(owner, key, (original) => (...args) => {
      const time = gate.read(clock);
      return time === undefined ? original.apply(owner, args) : virtual(time, ...(args as never[]));
    });
  }
  const nanoseconds = (time: number): bigint => BigInt(time) * 1_000_000n;

  replace(Math, "random", (original) => () => gate.random() ?? original());
  tell(Date, "now", "date", (time) => time);
  tell(performance, "now", "uptime", (time) => time);
  tell(process, "uptime", "uptime", (time) => time / 1000);
  tell(process.hrtime, "bigint", "hrtime", nanoseconds);
  tell(process, "hrtime", "hrtime", (time, [seconds, nanos]: [number, number] = [0, 0]) => {
    const since = nanoseconds(time) - BigInt(seconds) * 1_000_000_000n - BigInt(nanos);
    return [Number(since / 1_000_000_000n), Number(since % 1_000_000_000n)];
  });
  patchDate();
  patchTimeline(gate);
  patchIntl(gate);
  patchDateHeader(gate);

  const temporal = Reflect.get(globalThis, "Temporal") as TemporalApi | undefined;
  if (!temporal) return;
  const zoned = (time: number, zone: unknown = temporal.Now.timeZoneId()): Record<string, Callable> =>
    temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(zone);
  tell(temporal.Now, "instant", "date", (time) => temporal.Instant.fromEpochMilliseconds(time));
  tell(temporal.Now, "zonedDateTimeISO", "date", zoned);
  for (const part of ["DateTime", "Date", "Time"])
    tell(temporal.Now, `plain${part}ISO`, "date", (time, zone) => zoned(time, zone)[`toPlain${part}`]!());
}

function patchDate(): void {
  const RealDate = Date;
  const VirtualDate: DateConstructor = new Proxy(RealDate, {
    apply: () => new RealDate(RealDate.now()).toString(),
    construct: (_target, args, newTarget) =>
      Reflect.construct(
        RealDate,
        args.length > 0 ? args : [RealDate.now()],
        newTarget === VirtualDate ? RealDate : newTarget,
      ),
  });
  RealDate.prototype.constructor = globalThis.Date = VirtualDate;
}

function patchTimeline(gate: ClockGate): void {
  const { timeOrigin } = performance;
  Object.defineProperty(performance, "timeOrigin", {
    configurable: true,
    get: () => (gate.read("date") ?? timeOrigin) - (gate.read("uptime") ?? 0),
  });
  replace(performance, "mark", (mark) => (...args) => {
    const [name, options] = args;
    const startTime = args.length > 0 ? gate.read("uptime") : undefined;
    return mark.apply(performance, startTime === undefined ? args : [name, { startTime, ...(options as object) }]);
  });
  replace(performance, "measure", (measure) => (...args) => {
    const [name, from, to] = args;
    const now = args.length > 0 && to === undefined ? gate.read("uptime") : undefined;
    const options = (typeof from === "string" ? { start: from } : { ...(from as object) }) as Record<string, unknown>;
    const hasEnd = options["end"] !== undefined || options["duration"] !== undefined;
    return measure.apply(performance, now === undefined || hasEnd ? args : [name, { ...options, end: now }]);
  });
}

/** A client may reckon a response's age, or its own skew, from the `Date` that a server in this process sends. */
function patchDateHeader(gate: ClockGate): void {
  replace(
    process.getBuiltinModule("http").ServerResponse.prototype,
    "_storeHeader",
    (store) =>
      function (this: ServerResponse & { _header: string }, ...args) {
        const now = this.sendDate ? gate.read("date") : undefined;
        if (now === undefined) return store.apply(this, args);
        this.sendDate = false;
        try {
          store.apply(this, args);
        } finally {
          this.sendDate = true;
        }
        if (!/\r\ndate:/i.test(this._header))
          this._header = `${this._header.slice(0, -2)}Date: ${new Date(now).toUTCString()}\r\n\r\n`;
      },
  );
}

function patchIntl(gate: ClockGate): void {
  const { prototype } = Intl.DateTimeFormat;
  const dated = (format: Callable): Callable =>
    function (this: unknown, date) {
      return format.call(this, date === undefined ? gate.read("date") : date);
    };
  replace(prototype, "formatToParts", dated);
  const bound = Reflect.getOwnPropertyDescriptor(prototype, "format")!.get as () => Callable;
  Object.defineProperty(prototype, "format", {
    configurable: true,
    get(this: unknown) {
      return dated(bound.call(this));
    },
  });
}
