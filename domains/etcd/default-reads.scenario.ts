import { registers } from "./registers.js";

export default registers("etcd default reads", { serializable: false });
