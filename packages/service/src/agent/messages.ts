/** What Inquest and the agents in a service's processes say to each other: a line of JSON for each message. */
import type { Socket } from "node:net";

/** The environment variable that holds the settings. */
export const SETTINGS = "INQUEST_SERVICE";

export interface Settings {
  /** The socket on which Inquest listens. */
  control: string;
  /** A folder with an empty file for each address on which one of the service's processes has listened. */
  listening: string;
  /** The ports of the stores' proxies. */
  ports: number[];
  /** Each `files` store's path, by its variable. */
  folders: Record<string, string>;
  /** Other hosts, each with a port or without, and paths of sockets. */
  allow: string[];
  /** The service's own folder. */
  cwd: string;
}

/** Names a connection alike at both its ends. */
export const linkOf = (clientPort: number | undefined, serverPort: number | undefined): string =>
  `${clientPort}>${serverPort}`;

/** Names a request by its connection and its number there, from 1. Nothing is added to the request itself. */
export const requestOf = (link: string, nth: number): string => `${link}#${nth}`;

/** Work that a timer began, and no request. */
export const BACKGROUND = "background";

/** Whose work something is: a request's name, `BACKGROUND`, or nothing if that was lost on the way. */
export interface Origin {
  owner?: string | undefined;
  /** The service's own file and line, if lines were asked for. */
  frame?: { file: string; line: number } | undefined;
}

/** One end's count of a connection's bytes. */
export interface LinkState {
  link: string;
  read: number;
  written: number;
  state: "open" | "paused" | "closed";
  /** This is the first that is said of it. */
  isNew: boolean;
}

/** Says whose bytes these are, from the last write's up to `end`. */
export interface Write extends Origin {
  link: string;
  end: number;
}

/** A system call under a `files` store. Its paths start at the store's folder. */
export interface FileUse {
  store: string;
  syscall: string;
  paths: string[];
  writes: boolean;
}

/** Something that waits for Inquest's word. */
export type Held = Origin & { id: number } & (
    | { kind: "timer"; delay: number }
    | { kind: "completion"; name: string }
    | ({ kind: "file"; openedBy: "readFile" | "writeFile" | "appendFile" | undefined } & FileUse)
  );

/** An error, as JSON can carry it. */
export interface Failure {
  message: string;
  code?: string | undefined;
}

export interface Report {
  /** Nothing more will happen until it hears from outside. */
  quiet: boolean;
  /** Unless a child process or an addon is at work, which this says. */
  hasUnseenWork: boolean;
  /** Some of its jobs wait for `catch-up`. */
  isOverdue: boolean;
  /** How many orders it has had. */
  heard: number;
  /** It has listened on a port or used a store. Others, such as `npm`, are not waited for. */
  serves: boolean;
  /** Only those that have changed. */
  links: LinkState[];
  writes: Write[];
  held: Held[];
  /** Held timers that were cleared. */
  cleared: number[];
  /** File operations that have had their effect. */
  performed: { id: number; result?: unknown; failure?: Failure }[];
  /** Those that could not be held. */
  synchronous: FileUse[];
  /** Connections that `allow` does not cover. */
  refused: (Origin & { address: string })[];
}

export interface Round {
  /** Whether to find the line behind each statement. */
  lines: boolean;
  /** The run is on real time, so scheduled jobs are not held back. */
  isLive: boolean;
}

export type Order =
  /** Requests so far are of the past. From the first of these on, timers and files are held. */
  | ({ kind: "begin" } & Round)
  /** Fires the background timers that are overdue. */
  | { kind: "catch-up" }
  /** Gives a file operation its effect, and keeps back its result. */
  | { kind: "perform"; id: number }
  /** Lets what is held go on to its end, or fail. */
  | { kind: "release"; id: number; failure?: Failure | undefined };

export const send = (socket: Socket, message: Report | Order): void =>
  void socket.write(`${JSON.stringify(message)}\n`);

export function receive<Message>(socket: Socket, hear: (message: Message) => void): void {
  let rest = "";
  socket.setEncoding("utf8").on("data", (text: string) => {
    const lines = (rest + text).split("\n");
    rest = lines.pop()!;
    for (const line of lines) hear(JSON.parse(line) as Message);
  });
}

/** How the name starts of the file in `listening` for a cluster's worker that does not listen yet. */
export const STARTING = "starting-";
