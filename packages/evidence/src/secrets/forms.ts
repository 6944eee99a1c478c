import { MIN_LENGTH } from "./finder.js";

const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);
const asEscape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** The other ways in which a secret is commonly written: in JSON, in a URL or a form, and inside base64. */
export function formsOf(secret: string | Uint8Array): Set<string> {
  const forms = new Set<string>();
  const bytes = Buffer.from(secret);
  if (typeof secret === "string" && /[^\w.-]/.test(secret)) {
    const json = escaped(secret);
    // PHP escapes slashes, Python whatever is not ASCII, and Go the marks of HTML.
    forms.add(json).add(escaped(json)).add(json.replaceAll("/", "\\/"));
    forms.add(json.replace(/[\u0080-\uffff]/g, asEscape)).add(json.replace(/[<>&]/g, asEscape));
    const text = bytes.toString();
    for (const form of [
      encodeURIComponent(text),
      encodeURI(text),
      String(new URLSearchParams({ "": text })).slice(1),
    ]) {
      forms.add(form).add(form.replace(/%../g, (code) => code.toLowerCase()));
    }
  }
  if (bytes.length < MIN_LENGTH) return forms;
  // After `user:` it starts at any of three places in a group. The characters at its edges depend on its neighbours.
  for (const shift of [0, 1, 2]) {
    const whole = Buffer.concat([Buffer.alloc(shift), bytes]).toString("base64");
    const own = whole.slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3));
    forms.add(own).add(own.replaceAll("+", "-").replaceAll("/", "_"));
  }
  return forms;
}
