// Keeps the state: in the address bar and so in the history, and each exhibit's latest draft in the browser's storage.
import * as v from "valibot";
import { catalogue, findExhibit, freshBench, type Exhibit, haveSameInputs, isEdited } from "./catalogue.js";
import { carriesState, fragmentOf, MOST_STATE_BYTES, stateOf } from "./link.js";
import { type Bench, benchSchema, calculatorSchema, FRESH_CALCULATOR, type State, stateSchema } from "./state.js";

// Safari throws if the address changes more than 100 times in 30 seconds.
const ADDRESS_DELAY_MS = 400;
const TOO_LARGE = `The files are over ${MOST_STATE_BYTES / 1e6} MB, which no link can carry. Save them before you leave.`;
const NO_STORAGE = "This browser stores no draft, so these edits are kept only in the address. Bookmark it, or save the files.";
const NOT_A_DRAFT = "This browser keeps a different draft of this kernel, so these edits are kept only in the address. Bookmark it, or save the files.";

/** The state that the address bar has not caught up with, and the fragment that it had then. */
const unwrittenSchema = v.object({ fragment: v.string(), state: stateSchema });

type Shelf = "localStorage" | "sessionStorage";

// A browser may deny a page its storage, or run out of it.
function load<Schema extends v.GenericSchema>(shelf: Shelf, key: string, schema: Schema): v.InferOutput<Schema> | undefined {
  try {
    return v.parse(schema, JSON.parse(window[shelf].getItem(`gpusim/${key}`) ?? ""));
  } catch {
    return undefined;
  }
}

function store(shelf: Shelf, key: string, value: unknown): boolean {
  try {
    if (value === undefined) window[shelf].removeItem(`gpusim/${key}`);
    else window[shelf].setItem(`gpusim/${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export const draftOf = (exhibit: Exhibit): Bench => load("localStorage", `draft/${exhibit.id}`, benchSchema) ?? freshBench(exhibit);

export class SavedState {
  #state!: State;
  #timer?: ReturnType<typeof setTimeout>;
  #isSafe = true;

  /** `onArrive` is told of each state that comes from the address, `onProblem` of what could not be read or kept. */
  constructor(
    private readonly onArrive: (state: State) => void,
    private readonly onProblem: (message: string) => void,
  ) {
    addEventListener("popstate", () => this.arrive());
    addEventListener("beforeunload", (event) => {
      if (!this.#isSafe) event.preventDefault();
    });
  }

  arrive(): void {
    clearTimeout(this.#timer);
    this.onProblem("");
    this.#state = this.#readAddress();
    this.onArrive(this.#state);
  }

  update(changes: Partial<State>): void {
    const before = this.#state.bench;
    this.#state = { ...this.#state, ...changes };
    store("sessionStorage", "unwritten", undefined);
    this.#isSafe = store("sessionStorage", "unwritten", { fragment: location.hash, state: this.#state });
    if (changes.calculator) store("localStorage", "calculator", changes.calculator);
    if (changes.bench) store("localStorage", "exhibit", changes.bench.exhibit);
    if (changes.bench?.exhibit === before.exhibit && !haveSameInputs(before, changes.bench)) this.#keepDraft(before, changes.bench);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.link(), ADDRESS_DELAY_MS);
  }

  /** A change that the browser's Back button undoes. */
  step(changes: Partial<State>): void {
    this.link();
    history.pushState(null, "");
    this.onProblem("");
    this.update(changes);
    this.link();
  }

  /** Brings the address up to date and gives it, unless the state is too large. */
  link(): string | undefined {
    clearTimeout(this.#timer);
    const fragment = fragmentOf(this.#state);
    if (fragment === undefined) return void this.onProblem(TOO_LARGE);
    history.replaceState(null, "", fragment);
    store("sessionStorage", "unwritten", undefined);
    this.#isSafe = true;
    return location.href;
  }

  // Only an edit of the draft itself replaces it: not one of someone's link, of another tab's text, or of an older step.
  #keepDraft(before: Bench, after: Bench): void {
    const key = `draft/${after.exhibit}`;
    const draft = load("localStorage", key, benchSchema);
    if (draft && !haveSameInputs(draft, before)) return this.onProblem(isEdited(after) ? NOT_A_DRAFT : "");
    if (!store("localStorage", key, isEdited(after) ? after : undefined)) this.onProblem(NO_STORAGE);
  }

  #readAddress(): State {
    const unwritten = load("sessionStorage", "unwritten", unwrittenSchema);
    if (unwritten?.fragment === location.hash) return unwritten.state;
    const name = location.hash.slice(1);
    try {
      if (carriesState(location.hash)) return stateOf(location.hash);
      if (name !== "" && name !== "calculator" && !findExhibit(name)) throw new Error(`The playground has nothing named "${name.slice(0, 40)}".`);
    } catch (error) {
      this.onProblem((error as Error).message);
    }
    const latest = load("localStorage", "exhibit", v.string()) ?? "lesson-1";
    return {
      page: name === "calculator" ? "calculator" : "kernel",
      bench: draftOf(findExhibit(name) ?? findExhibit(latest) ?? catalogue.exhibits[0]),
      calculator: load("localStorage", "calculator", calculatorSchema) ?? FRESH_CALCULATOR,
    };
  }
}
