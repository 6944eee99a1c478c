import { fieldOf, hasMethod, type Library } from "./library.js";
import { sqlResult } from "./postgres.js";

/** Every class of Drizzle's carries its name under this key. */
const KIND = Symbol.for("drizzle:entityKind");
/** Tables, columns, subqueries and SQL are data, which Drizzle compares by identity. */
const HANDLE = /Database|Transaction|Builder|Select|Insert|Update|Delete|Query|Raw|Refresh/;

const kindOf = (value: unknown): unknown => fieldOf(fieldOf(value, "constructor"), KIND);

function statementOf(builder: unknown): unknown {
  const method = ["toSQL", "getQuery"].find((key) => hasMethod(builder, key));
  return method && (fieldOf(builder, method) as () => unknown).call(builder);
}

/** `db.query` and the result of `db.with()` are plain objects that hold builders or methods. */
const holdsHandles = (value: object): boolean =>
  Object.getPrototypeOf(value) === Object.prototype &&
  Object.values(value).some((each) => typeof each === "function" || HANDLE.test(String(kindOf(each))));

export const drizzle: Library = {
  recognises: (object) => HANDLE.test(String(kindOf(object))),
  schedules: ({ key }) => key === "transaction",
  isHandle: (value) => drizzle.recognises(value) || holdsHandles(value),
  // A transaction is one connection, which all its builders share.
  connection(self) {
    const client = fieldOf(fieldOf(self, "session"), "client");
    return hasMethod(client, "_pulseQueryQueue") ||
      hasMethod(client, "execProtocolRaw") ||
      hasMethod(client, "rollback")
      ? (client as object)
      : undefined;
  },
  input({ self, key, args }) {
    if (key === "transaction") return args.slice(1);
    try {
      const query = statementOf(self);
      return query ? [fieldOf(query, "sql"), fieldOf(query, "params")] : [];
    } catch {
      // The call itself will throw the same error, where its caller expects it.
      return [];
    }
  },
  output: sqlResult,
};
