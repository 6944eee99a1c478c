/** Which names say that their value is a credential. Only the end counts: `tokenType` and `PASSWORD_FILE` do not. */

/** Every such name holds one of these. */
export const HINT = "pass|pwd|secret|token|key|auth|cookie|credential|bearer|jwt|signature|[cx]srf|sess";

const PASSWORD = "pass(?:word|wd|phrase|code)s?|(?:^|_|require)pass|_pwd";
const KEY =
  "(?:api|app|access|account|admin|auth|client|encryption|license|master|private|secret|service|session|signing|" +
  "stream|subscription)_?keys?";
const OTHER =
  "secrets?|token|(?:access|api|auth|refresh)_?tokens|credentials?|authorization|(?:^|_|master)auth|cookies?|bearer|jwt|[cx]srf|(?:amz|goog)_signature|" +
  "^(?:phpsessid|jsessionid)";
/** `password_confirmation`, `SECRET_KEY_BASE` and `password2` hold what `password` would. */
const ENDING = "(?:_(?:confirm|confirmation|again|hash|digest|value|string|base|hex|pem|plain|plaintext|raw))?_?\\d*$";
const CREDENTIAL = new RegExp(`(?:${PASSWORD}|${KEY}|${OTHER})${ENDING}`);
/** These mark a place in a list or a turn at a lock, and let nobody in. */
const POSITION =
  /(?:^|_)(?:page|next|continuation|cursor|sync|resume|fence|fencing|lock|lease|cancel|cancellation|idempotency)_?token$/;

const LONGEST_NAME = 100;
const MOST_REMEMBERED = 10_000;
const remembered = new Map<string, boolean>();

/** `X-Api-Key`, `xApiKey` and `--x-api-key` are all `x_api_key`. */
export const wordsOf = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "_")
    .replace(/^_|_$/g, "");

/** Whether a field, header, parameter, flag or environment variable of this name holds a credential. */
export function saysCredential(name: string): boolean {
  let says = remembered.get(name);
  if (says !== undefined) return says;
  if (name.length > LONGEST_NAME) return false;
  const words = wordsOf(name);
  // The shell's `PWD` is a folder.
  says = name === "pwd" || name === "Pwd" || (CREDENTIAL.test(words) && !POSITION.test(words) && !/[/:]/.test(name));
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  remembered.set(name, says);
  return says;
}

/** Whether an object of this name is a table of credentials, as in `{ apiKeys: { prod } }`. One's `credentials` hold a user too. */
export const saysCredentials = (name: string): boolean =>
  name.endsWith("s") && (name === "tokens" || (saysCredential(name) && !/(?:credential|pas)s$/i.test(name)));

/** Whether a text reads as a word or a name in code, such as `expiresAt`, and not as something made up. */
export const isPlainWord = (text: string): boolean =>
  text.length <= 24 && /^[A-Za-z][a-z]{1,13}(?:(?:[A-Z]|[_-][A-Za-z])[a-z]{1,13})*$/.test(text);
