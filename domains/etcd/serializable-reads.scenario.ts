import { registers } from "./registers.js";

/** etcd documents that such reads may be stale. */
export default registers("etcd serializable reads", { serializable: true });
