export { exchanges, type Http, http, type HttpOptions, type HttpRequestInit } from "./http/http.js";
export type { ServerEvent } from "./http/server-events.js";
