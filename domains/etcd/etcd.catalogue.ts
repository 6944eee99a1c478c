// Mistakes that a client of the gateway invites. Each must be caught against a healthy etcd.
import { catalogue } from "inquest/mutate";
import defaultReads from "./default-reads.scenario.js";

const inClient = { file: "./client.ts", killedBy: "each key is a linearizable register" };

export default catalogue({
  scenarios: [defaultReads],
  mutants: [
    {
      ...inClient,
      name: "every read is serializable",
      find: "key: encode(key), serializable }",
      replace: "key: encode(key), serializable: true }",
    },
    {
      ...inClient,
      name: "a missing `succeeded` is taken for success",
      find: "succeeded === true",
      replace: "succeeded !== false",
    },
    {
      ...inClient,
      name: "a write that failed is reported as done",
      find: "value: encode(value) });",
      replace: "value: encode(value) }).catch(() => undefined);",
    },
    {
      ...inClient,
      name: "compare-and-set compares nothing",
      find: `compare: [{ key: encode(key), result: "EQUAL", ...test }],`,
      replace: "",
    },
  ],
});
