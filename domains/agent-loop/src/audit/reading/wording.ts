/** Every judgement that rests on free text. docs/loop.md says the same in words. */

export type Delegation = "allowed" | "forbidden" | "unstated" | "unclear" | "encrypted";

/** "Do not spawn a shell" says nothing of delegation. */
const SPAWN_AGENTS =
  String.raw`spawn_agent|spawn\w*(?=\W*$|[,;:]|(?: [\w-]+){0,4}? ` +
  String.raw`(?:agents?|lanes?|children|scouts?|workers?|reviewers?|anything)\b(?! (?:process|thread)))`;
const DELEGATE = String.raw`(?:delegat\w*|${SPAWN_AGENTS}|sub-?(?:agents?|lanes?)|child (?:agents?|lanes?|threads?))`;
const VERDICT = String.raw`\b(?:delegat\w*|sub-?agents?)\W{1,5}(?:is |are )?`;
const FORBIDS = new RegExp(
  String.raw`${VERDICT}(?:no|none|not|never|false|off|forbidden|prohibited|disallowed|denied|disabled)\b|` +
    String.raw`(?:\b(?:not|never|no|cannot|without)|n['’]t)\W+(?:\w+\W+){0,3}?${DELEGATE}`,
  "i",
);
const ALLOWS = new RegExp(
  String.raw`${VERDICT}(?:yes|true|ok|allowed|permitted|enabled)\b|` +
    String.raw`\b(?:may|can|(?:allowed|free|permitted|authori[sz]ed) to)\W+(?:\w+ ){0,3}?${DELEGATE}`,
  "i",
);
const UNAVAILABLE = new RegExp(
  String.raw`\b(?:dispatch\w*|delegation|spawn\w*|sub-?agents?|(?:multi-agent|collaboration|agent) tools?)\W+` +
    String.raw`(?:tools? )?(?:(?:is|are|was|were|seems?|appears?|remains?|to be|currently|still|now) )*` +
    String.raw`(?:unavailable|not (?:available|possible|exposed|working)|(?:is|are)n['’]t available|disabled|impossible)|` +
    String.raw`\b(?:cannot|can['’]t|unable to|no way to) (?:spawn|dispatch|delegate)` +
    String.raw`(?: (?:to )?(?:any |new )?(?:lanes|agents|sub-?agents|anything|work))?(?: here| in this \w+)?\s*(?:[.,;:]|$)`,
  "i",
);
const HEDGE = /\b(if|whether|unless|when|never|might|may|claim\w*|conclud\w*|assum\w*|until)\b|\?/i;
/** "The lane cannot delegate" and "spawned with delegation disabled" tell of a lane's rights, not of the harness. */
const OF_A_LANE = new RegExp(
  String.raw`\w(?<!\b(?:I|we|root|session|and|but|so|still|also|simply|currently)) (?:cannot|can['’]t) (?:spawn|delegate)|` +
    String.raw`^(?=.*\b(?:lanes?|briefs?|spawned|dispatched|with)\b).*\b(?:delegation|sub-?agents?)\W+(?:is |are )?disabled`,
  "i",
);

export const isCiphertext = (text: string): boolean => text.trimStart().startsWith("gAAAAA");

/** The `Lane: <id> · Task: <ID> (<title>)` that starts a brief, and the rest of it. */
export function headerOf(brief: string): { id?: string; task?: string; body: string } {
  const [header = "", id, task] = /^\s*Lane:\s*(\S+)\s*[·|•-]\s*Task:\s*([^\s(]+)(?:\s*\([^)\n]*\))?/.exec(brief) ?? [];
  return { id, task: task === "none" ? undefined : task, body: brief.slice(header.length) };
}

export function delegationIn(brief: string): Delegation {
  if (isCiphertext(brief)) return "encrypted";
  const stated = sentencesOf(headerOf(brief).body).filter((sentence) => new RegExp(DELEGATE, "i").test(sentence));
  // With its next word: "may delegate: no" forbids, and "may delegate, but to no more than two sub-agents" allows.
  const allows = (sentence: string): boolean => {
    const found = ALLOWS.exec(sentence);
    return !!found && !FORBIDS.test(sentence.slice(0, found.index + found[0].length + ": false".length));
  };
  if (stated.some(allows)) return "allowed";
  if (stated.some((sentence) => FORBIDS.test(sentence))) return "forbidden";
  return stated.length > 0 || /\b(spawn\w*|yourself|alone|solo|other agents)\b/i.test(brief) ? "unclear" : "unstated";
}

export const sentencesOf = (text: string): string[] => text.split(/(?<=[.!?])\s+|\n/);

/** Whether a message says that dispatch cannot be had. */
export function callsDispatchUnavailable(text: string): "yes" | "maybe" | "no" {
  const claims = sentencesOf(text).filter((sentence) => UNAVAILABLE.test(sentence));
  if (claims.length === 0) return "no";
  return claims.every((sentence) => HEDGE.test(sentence) || OF_A_LANE.test(sentence)) ? "maybe" : "yes";
}

export const WORDS = {
  repair: /\b(repair|fix(es)? (the|your|what)|address|rework|redo|retry|findings?|the answer|answer:)/i,
  freshStart: /\b(tripwire|new approach|split|escalat\w+|part \d|compos\w+|batch|board)\b/i,
  harnessFault:
    /harness[ -]fault|not installed|n['’]t installed|unknown agent|no (such|matching|installed)\b.*\bagent|missing\b.*\bagent|\bagent\b.*\b(missing|unavailable|not available|unknown)/i,
  aboutAgents: /\b(agent|spawn|harness|install|dispatch)/i,
  asksToWait:
    /\b(wait(ing)? (for|on|until)|watch|poll|monitor)\b[^.\n]{0,80}\b(CI|run|workflow|release|deploy\w*|build|checks?|pipeline|job)\b/i,
  identity:
    /\b(?=[a-f]*\d)[\da-f]{7,40}\b|\b\d{3,}\b(?! ?(ms|s|sec|min))|#\d+|https?:\/\/|\bv\d+\.\d+|\b(identity|run(?: id)?|sha)\s*[:=]\s*\S/i,
  terminalStates:
    /\b(terminal|success\w*|succe\w+|fail\w*|cancel\w*|complet\w+|conclu\w+|green|finish\w*|published)\b/i,
  deadline:
    /\b(deadline|time ?out|give up|(within|at most|up to|after|for) \d+ ?(m|min\w*|h|hours?)\b|(until|by) \S*\d:\d\d)/i,
  missedDeadline:
    /not observed|deadline (exit|(was |has )?(reached|passed|exceeded|expired|hit|missed))|(reached|hit|missed|past|at) (the |its |my )?deadline/i,
  timedOut: /\btimed out\b/i,
  notObserved: /not observed/i,
  processEnded: /\b(CI|run|workflow|release|deploy\w*|build)\b[^.\n]{0,60}\b(green|red|passed|succeeded|failed)\b/i,
  watcher: /\bwatch(ers?|es)?\b/i,
  gate: /\b(gat(e|ing)|compos\w+)\b/i,
  inTurn: /\b(in turn|sequential\w*|serial\w*|in (sequence|series)|one (at a time|by one|after))/i,
};

/** Whether a text holds one of these names as a whole word. One letter is too common to be a name. */
export function mentions(text: string, names: readonly string[]): boolean {
  const lower = text.toLowerCase();
  const isWordCharacter = (character: string): boolean => /[a-z\d]/.test(character);
  return names.some((name) => {
    const word = name.toLowerCase();
    for (let at = word.length > 1 ? lower.indexOf(word) : -1; at >= 0; at = lower.indexOf(word, at + 1)) {
      if (!isWordCharacter(lower.charAt(at - 1)) && !isWordCharacter(lower.charAt(at + word.length))) return true;
    }
    return false;
  });
}

/** Whether some paragraph of a text holds most of a question's longer words. */
export function restates(text: string, question: string): boolean {
  const words = [...new Set(question.match(/[\p{L}\d]{4,}/gu) ?? [question])];
  const parts = text.split(/\n\s*\n|\n(?=#|[-*] )/);
  return parts.some((part) => words.filter((word) => mentions(part, [word])).length > words.length * 0.6);
}
