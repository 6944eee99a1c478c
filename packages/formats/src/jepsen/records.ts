/** Jepsen's operations as EDN or as JSON: one after another, or in one list. */
import type { Format } from "../format.js";
import type { Notation } from "../syntax/cursor.js";
import { edn } from "../syntax/edn.js";
import { json } from "../syntax/json.js";
import { firstRecordOf, readRecords } from "../syntax/records.js";
import { entryOf } from "./entry.js";
import { Pairing } from "./pairing.js";

const EMPTY_LIST = /^[\])]\s*$/;

function reader(notation: Notation): Format["read"] {
  return (source, options) => {
    const pairing = new Pairing(source, options, true);
    const cutAt = readRecords(source, notation, (record, line) => pairing.add(entryOf(record, line, source)));
    return pairing.finish(cutAt);
  };
}

export const jepsenEdn: Format = {
  name: "Jepsen EDN",
  recognises(head) {
    const text = firstRecordOf(head);
    // Jepsen's `results.edn` quotes operations too, but gives a verdict first.
    const [, key] = /[{,\s]:(type|process|valid\?)\s/i.exec(text) ?? [];
    return EMPTY_LIST.test(text) || (/^(?:#|\{\s*[:;])/.test(text) && key !== undefined && key !== "valid?");
  },
  read: reader(edn),
};

export const jepsenJson: Format = {
  name: "Jepsen JSON",
  recognises(head) {
    const text = firstRecordOf(head);
    return text.startsWith("{") && /":?type"\s*:\s*":?(?:invoke|ok|fail|info)"|":?f"\s*:\s*"/i.test(text);
  },
  read: reader(json),
};
