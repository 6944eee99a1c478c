/** The HTTP driver. */
export { exchanges, type Http, http, type HttpOptions, type HttpRequestInit, type ServerEvent } from "#drivers";
export { header, type HttpExchange, type HttpRequest, type HttpResponse, type RawHeaders } from "#evidence";
