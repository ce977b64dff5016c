// Building elements. Text is only ever added as text nodes, because much of it is the user's.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {(Node | string)[]} children
 */
export function element(tag, className = "", ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

/** @param {string} label @param {() => void} onPress */
export function actionButton(label, onPress) {
  const button = element("button", "", label);
  button.type = "button";
  button.addEventListener("click", onPress);
  return button;
}

/**
 * Scrolls a box sideways until `item` is in its middle. Unlike scrollIntoView, it leaves the page where it is.
 * @param {Element} box @param {Element} item
 * @param {number} covered pixels at the box's left edge that something else lies over
 */
export function centreIn(box, item, covered = 0) {
  const outer = box.getBoundingClientRect();
  const inner = item.getBoundingClientRect();
  if (inner.left >= outer.left + covered && inner.right <= outer.right) return;
  box.scrollLeft += (inner.left + inner.right - outer.left - covered - outer.right) / 2;
}

/**
 * Buttons of which one is pressed. They are never rebuilt, so they keep the focus.
 * @template {string} Value
 */
export class ViewSwitch {
  node = element("span", "switch");
  /** @type {Map<Value, HTMLButtonElement>} */
  #buttons = new Map();

  /** @param {string} name @param {[Value, string][]} options @param {(value: Value) => void} onChoose */
  constructor(name, options, onChoose) {
    this.node.setAttribute("role", "group");
    this.node.setAttribute("aria-label", name);
    for (const [value, label] of options)
      this.#buttons.set(
        value,
        actionButton(label, () => onChoose(value)),
      );
    this.node.append(...this.#buttons.values());
  }

  /** @param {Value} chosen */
  show(chosen) {
    for (const [value, button] of this.#buttons) button.setAttribute("aria-pressed", String(value === chosen));
  }
}
