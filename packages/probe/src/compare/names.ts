/** What the name of a table, a file or a field says about it. */

const wordsOf = (name: string): string =>
  ` ${name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^a-z]+/g, " ")} `;

const LOG =
  / (?:audits?|auditlogs?|logs?|changelogs?|history|histories|trails?|activity|activities|revisions?|telemetry|analytics) /;
const MAYBE_LOG = / (?:events?|actions?|versions|changes|journal|edits|metrics) /;

/** Whether its rows only tell what happened. `events` may as well be a calendar's, but then a request reads it. */
export const isLogName = (name: string, isRead: boolean): boolean =>
  LOG.test(wordsOf(name)) || (!isRead && MAYBE_LOG.test(wordsOf(name)));

/**
 * How long something took, which a scheduler changes. Two serial runs may agree on it by chance. express-session works
 * out `originalMaxAge` from two readings of the clock, so it is now and then a millisecond short.
 */
export const isTimingName = (name: string): boolean =>
  / (?:elapsed|latency|took|ms|millis|response time|processing time|original max age) /.test(wordsOf(name));

/** When someone was last there. A copy of it, as in a session, is null or a time by who came first. */
export const isLastSeenName = (name: string): boolean =>
  / (?:seen|last (?:log ?in|logged|sign ?in|active|activity|access|accessed|used|visit|visited)) /.test(wordsOf(name));

/** A counter that hands out ids. A refused request may use one up, as it does with a sequence. */
export const isIdCounterName = (name: string): boolean =>
  / (?:(?:next|last|max) (?:\w+ )?id|nextid|seq|sequences?|id counter) $/.test(
    wordsOf(name.replace(/\.\w+$/, "")).replace(/ +$/, " "),
  );

/** Whether `--ignore` names it: by its place or folder, with or without an extension, then its fields. */
export function isIgnored(ignore: readonly string[], place: string, fields: string[]): boolean {
  if (ignore.length === 0) return false;
  const spellings = [
    [place, ...fields],
    [place.replace(/\.\w+$/, ""), ...fields],
    ...(/\.json$/.test(place) ? [fields] : []),
  ].map((parts) => parts.join("."));
  return ignore.some((name) =>
    spellings.some(
      (each) => each.startsWith(name) && /^(?:$|[./:])/.test(each.slice(name.replace(/[/:]$/, "").length)),
    ),
  );
}
