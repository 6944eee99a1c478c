/** A TCP proxy that can delay, drop, reset and partition. */
export type { Direction, Link, ProxyOptions, ProxyTarget, TcpProxy } from "#drivers";
export { proxy } from "#drivers";
