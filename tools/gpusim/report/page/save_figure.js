// Saving a figure as an SVG file that stands alone: titled, and in the colours that it has on the screen.
import { actionButton, element } from "./dom.js";
import { FIGURE_FONT, svgElement, textWidth } from "./figure.js";

/** @param {SVGSVGElement} shown */
function copyWithColours(shown) {
  const copy = /** @type {SVGSVGElement} */ (shown.cloneNode(true));
  const originals = shown.querySelectorAll("*");
  copy.querySelectorAll("*").forEach((mark, index) => {
    const { fill, stroke } = getComputedStyle(originals[index]);
    // Some editors draw a transparent colour black.
    mark.setAttribute("fill", fill === "rgba(0, 0, 0, 0)" ? "none" : fill);
    mark.setAttribute("stroke", stroke);
    mark.removeAttribute("style");
  });
  return copy;
}

/** @param {SVGSVGElement} shown @param {string} heading @param {string} subject */
function standaloneMarkup(shown, heading, subject) {
  const [margin, band] = [12, 52];
  const colour = (/** @type {string} */ ink) => getComputedStyle(shown).getPropertyValue(`--${ink}`).trim();
  const view = shown.viewBox.baseVal;
  const width = Math.ceil(Math.max(view.width, textWidth(subject, 13), 1.1 * textWidth(heading, 16))) + 2 * margin;
  const height = band + view.height + margin;
  const file = svgElement("svg", { viewBox: `0 0 ${width} ${height}`, width, height, "font-family": FIGURE_FONT });
  const marks = svgElement("g", {
    transform: `translate(${margin - view.x} ${band - view.y})`,
    "font-size": shown.getAttribute("font-size") ?? 16,
  });
  marks.append(...copyWithColours(shown).children);
  file.append(
    Object.assign(svgElement("title", {}), { textContent: `${heading}: ${subject}` }),
    svgElement("rect", { width, height, fill: colour("paper") }),
    Object.assign(
      svgElement("text", { x: margin, y: 24, "font-size": 16, "font-weight": "bold", fill: colour("ink") }),
      {
        textContent: heading,
      },
    ),
    Object.assign(svgElement("text", { x: margin, y: 42, "font-size": 13, fill: colour("faint") }), {
      textContent: subject,
    }),
    marks,
  );
  return new XMLSerializer().serializeToString(file);
}

/**
 * @param {Element} holder the element that the figure is drawn in
 * @param {string} heading @param {() => string} subject the kernel, GPU and point that are shown at the time
 */
export function saveButton(holder, heading, subject) {
  const button = actionButton("SVG", () => {
    const shown = holder.querySelector("svg");
    if (!shown) return;
    const href = URL.createObjectURL(
      new Blob([standaloneMarkup(shown, heading, subject())], { type: "image/svg+xml" }),
    );
    Object.assign(element("a"), { href, download: `${heading.toLowerCase().replaceAll(" ", "-")}.svg` }).click();
    // Some browsers read the file only after the user has said where it goes.
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
  button.setAttribute("aria-label", `Save as SVG: ${heading}`);
  return button;
}
