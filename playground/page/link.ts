// The state as a URL's fragment: "#v1=", then its JSON through gzip and base64url. A server never sees a fragment.
import { gunzipSync, gzipSync, strFromU8, strToU8 } from "fflate";
import { Base64 } from "js-base64";
import { parse } from "valibot";
import { type State, stateSchema } from "./state.js";

const PREFIX = "#v1=";
/** Of the JSON. Even text that does not compress then fits in the 2 MiB that Chrome allows a URL. */
export const MOST_STATE_BYTES = 1_500_000;

export const carriesState = (fragment: string): boolean => /^#v\d+=/.test(fragment);

/** Undefined if the state is too large for a link. */
export function fragmentOf(state: State): string | undefined {
  const bytes = strToU8(JSON.stringify(state));
  return bytes.length > MOST_STATE_BYTES ? undefined : PREFIX + Base64.fromUint8Array(gzipSync(bytes, { mtime: 0 }), true);
}

/** Throws an Error that says what is wrong with the link. */
export function stateOf(fragment: string): State {
  if (!fragment.startsWith(PREFIX)) throw new Error("This link was made by a later version of the playground.");
  try {
    // Mail and chat programs add full stops and brackets to a link, and break it across lines.
    const digits = decodeURIComponent(fragment.slice(PREFIX.length)).replace(/[^\w-]/g, "");
    const packed = Base64.toUint8Array(digits);
    const bytes = gunzipSync(packed, { out: new Uint8Array(MOST_STATE_BYTES) });
    const state = parse(stateSchema, JSON.parse(strFromU8(bytes)));
    // fflate does not check gzip's checksum, and a changed letter may still give a kernel.
    const checksum = (gzip: Uint8Array) => String(gzip.subarray(-8));
    if (checksum(gzipSync(bytes, { level: 0 })) === checksum(packed)) return state;
  } catch {
    // Every cause has the same remedy.
  }
  throw new Error("This link is cut short or damaged. Copy it again, whole.");
}
