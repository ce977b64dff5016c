// A scrolling table of rows of one height. Those in sight are built at once, and the rest once the table has stopped
// changing, so that a budget slider stays quick and the browser's search still finds every row.
import { element } from "./dom.js";

const ROWS_IN_GROUP = 20;
const SETTLE_MS = 200;
const GROUPS_PER_TASK = 10;

export class LazyRows {
  scroller = element("div");
  table = element("div");
  /** @type {HTMLElement[]} Each has the height of its rows, even while it is empty. */
  #groups = [];
  #count = 0;
  /** @type {(row: number) => HTMLElement} */
  #makeRow = () => element("div");
  #timer = 0;

  /** @param {HTMLElement} head */
  constructor(head) {
    this.head = head;
    this.table.setAttribute("role", "table");
    this.scroller.append(this.table);
    this.scroller.addEventListener("scroll", () => this.#buildInSight());
  }

  /**
   * Replaces the rows. Follow it with scrollTo() or scrollToRow().
   * @param {number} count @param {(row: number) => HTMLElement} makeRow
   */
  show(count, makeRow) {
    [this.#count, this.#makeRow] = [count, makeRow];
    this.#groups = Array.from({ length: Math.ceil(count / ROWS_IN_GROUP) }, (_, index) => {
      const group = element("div", "rows");
      group.setAttribute("role", "rowgroup");
      group.style.setProperty("--rows", String(Math.min(ROWS_IN_GROUP, count - index * ROWS_IN_GROUP)));
      return group;
    });
    this.table.replaceChildren(this.head, ...this.#groups);
    this.table.setAttribute("aria-busy", "true");
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.#buildFrom(0), SETTLE_MS);
  }

  /** @param {number} pixels */
  scrollTo(pixels) {
    this.scroller.scrollTop = pixels;
    this.#buildInSight();
  }

  /** Puts a row a third of the way down. @param {number} row */
  scrollToRow(row) {
    this.scrollTo((row + 1) * this.#rowHeight() - this.scroller.clientHeight / 3);
  }

  #rowHeight() {
    return this.table.offsetHeight / (this.#count + 1);
  }

  #buildInSight() {
    const groupHeight = ROWS_IN_GROUP * this.#rowHeight();
    if (groupHeight === 0) return;
    const { scrollTop, clientHeight } = this.scroller;
    const last = Math.min(this.#groups.length - 1, (scrollTop + clientHeight) / groupHeight);
    // The head lies above the first group.
    const first = Math.max(0, Math.floor((scrollTop - this.#rowHeight()) / groupHeight));
    for (let index = first; index <= last; ++index) this.#build(index).classList.add("seen");
  }

  /** @param {number} first */
  #buildFrom(first) {
    const end = Math.min(this.#groups.length, first + GROUPS_PER_TASK);
    for (let index = first; index < end; ++index) this.#build(index);
    if (end < this.#groups.length) this.#timer = window.setTimeout(() => this.#buildFrom(end));
    else this.table.setAttribute("aria-busy", "false");
  }

  /** @param {number} index */
  #build(index) {
    const group = this.#groups[index];
    const end = Math.min(this.#count, (index + 1) * ROWS_IN_GROUP);
    for (let row = index * ROWS_IN_GROUP + group.childElementCount; row < end; ++row) group.append(this.#makeRow(row));
    return group;
  }
}
