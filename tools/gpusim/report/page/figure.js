// Drawing in SVG at the width that an element has. An ink is the name of a colour variable of views.css.
import { element } from "./dom.js";

/** @typedef {[x: number, y: number, width: number, height: number]} Box */
/** @typedef {[name: string, ink: string]} LegendKey */

export const FIGURE_FONT = "Helvetica, Arial, sans-serif";
const LABEL_SIZE = 12;
// A figure's unit is a pixel where the page's type has this size, and grows with the type.
const BASE_TYPE_SIZE = 15;
const LEGEND_LINE = 16;

const measurer = element("canvas").getContext("2d");

/** @param {string} words @param {number} size */
export function textWidth(words, size = LABEL_SIZE) {
  if (!measurer) return 0.6 * size * words.length;
  measurer.font = `${size}px ${FIGURE_FONT}`;
  measurer.textRendering = "geometricPrecision";
  return measurer.measureText(words).width;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string | number>} attributes
 */
export function svgElement(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  return node;
}

/** @param {string[]} phases @returns {LegendKey[]} */
export const phaseKeys = (phases) => phases.map((name, phase) => [name, `phase${phase}`]);

export class Figure {
  /** @param {number} width @param {number} height @param {string} description for screen readers */
  constructor(width, height, description) {
    this.width = width;
    this.height = height;
    this.svg = svgElement("svg", {
      viewBox: `0 0 ${width} ${height}`,
      "font-family": FIGURE_FONT,
      "font-size": LABEL_SIZE,
      // Hinted text would be wider than it was measured.
      "text-rendering": "geometricPrecision",
      role: "img",
      "aria-label": description,
    });
  }

  /** @param {keyof SVGElementTagNameMap} tag @param {string} ink @param {Record<string, string | number>} attributes */
  add(tag, ink, attributes) {
    const node = this.svg.appendChild(svgElement(tag, attributes));
    node.style.fill = `var(--${ink})`;
    return node;
  }

  /** @param {number} x @param {number} y @param {number} width @param {number} height @param {string} ink */
  box(x, y, width, height, ink) {
    return this.add("rect", ink, { x, y, width: Math.max(0, width), height: Math.max(0, height) });
  }

  /** Many boxes as one shape. @param {Box[]} list @param {string} ink */
  boxes(list, ink) {
    const short = (/** @type {number} */ value) => Math.round(100 * value) / 100;
    let d = "";
    for (const [x, y, width, height] of list) {
      // A little overlap keeps hairlines from showing between neighbours.
      if (height > 0) d += `M${short(x)} ${short(y)}h${short(width + 0.1)}v${short(height)}H${short(x)}z`;
    }
    return this.add("path", ink, { d, "shape-rendering": "crispEdges" });
  }

  /** @param {string} d @param {string} ink @param {number} width */
  line(d, ink, width) {
    const node = this.svg.appendChild(svgElement("path", { d, fill: "none", "stroke-width": width }));
    node.style.stroke = `var(--${ink})`;
    return node;
  }

  /** @param {number} x @param {number} y @param {string} words @param {"start" | "middle" | "end"} anchor */
  text(x, y, words, anchor = "start", ink = "ink") {
    const node = this.add("text", ink, { x, y, "text-anchor": anchor });
    node.textContent = words;
    return node;
  }

  /**
   * Draws the keys at the bottom, on as many lines as they need, and returns their top.
   * @param {LegendKey[]} keys
   */
  legend(keys) {
    const { places, height } = layOutLegend(keys, this.width);
    const top = this.height - height;
    places.forEach(({ x, y }, key) => {
      this.box(x, top + y + 4, 10, 10, keys[key][1]);
      this.text(x + 14, top + y + 13, keys[key][0]);
    });
    return top;
  }
}

/** @param {LegendKey[]} keys @param {number} width */
export function layOutLegend(keys, width) {
  let [x, y] = [0, 0];
  const places = keys.map(([name]) => {
    const length = 14 + textWidth(name);
    if (x > 0 && x + length > width) [x, y] = [0, y + LEGEND_LINE];
    const place = { x, y };
    x += length + 10;
    return place;
  });
  return { places, height: y + LEGEND_LINE + 1 };
}

/** @type {WeakMap<Element, {draw: (width: number) => Figure, pixels: number}>} */
const drawings = new WeakMap();

// Redrawing changes heights, which an observer's own callback must not do.
const resizes = new ResizeObserver((entries) =>
  requestAnimationFrame(() => {
    for (const { target } of entries) {
      const drawing = drawings.get(target);
      if (drawing && drawing.pixels !== target.clientWidth) drawToFit(target, drawing.draw);
    }
  }),
);

/**
 * Fills `root` with the figure that `draw` makes for its width, now and whenever that changes.
 * @param {Element} root @param {(width: number) => Figure} draw
 */
export function drawToFit(root, draw) {
  if (!drawings.has(root)) resizes.observe(root);
  const pixels = root.clientWidth;
  drawings.set(root, { draw, pixels });
  if (pixels === 0) return;
  const unit = parseFloat(getComputedStyle(document.documentElement).fontSize) / BASE_TYPE_SIZE;
  const { svg } = draw(Math.round(pixels / unit));
  svg.classList.add("figure");
  root.replaceChildren(svg);
}
