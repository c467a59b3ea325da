/** Draws boxes around elements, in a layer of our own, and keeps them in place. */

import { createLayer } from "../layer.js";

const CSS_TEXT = `
svg { position: absolute; inset: 0; width: 100%; height: 100%; }
path { stroke: #1f6fff; stroke-width: 2; fill: #1f6fff22; filter: drop-shadow(0 0 1px white); }
path:first-child { stroke-dasharray: 5 3; }`;

/** @param {Element[]} elements */
function pathAround(elements) {
  return elements
    .map((element) => element.getBoundingClientRect())
    .filter((box) => box.width && box.bottom > 0 && box.top < innerHeight)
    .map(({ x, y, width, height }) => `M${x - 1} ${y - 1}h${width + 2}v${height + 2}h${-width - 2}z`)
    .join("");
}

/** @param {string} [cssText] For whatever else goes into the layer. */
export function createOutlines(cssText = "") {
  const layer = createLayer(CSS_TEXT + cssText);
  const [svg, ...paths] = ["svg", "path", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.append(...paths);
  layer.root.append(svg);

  /** @type {Element[][]} */
  let groups = [[], []];
  let frame = 0;
  (function draw() {
    for (const [index, outline] of groups.map(pathAround).entries()) {
      if (paths[index].getAttribute("d") !== outline) paths[index].setAttribute("d", outline);
    }
    frame = requestAnimationFrame(draw);
  })();

  return {
    root: layer.root,
    /**
     * @param {Element[]} solid
     * @param {Element[]} [dashed]
     */
    show(solid, dashed = []) {
      groups = [dashed, solid];
    },
    remove() {
      cancelAnimationFrame(frame);
      layer.remove();
    },
  };
}
