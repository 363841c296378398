// A wrapped column in elevation and section, both to one scale.

import { createSvgElement } from "../core/dom.js";
import { formatCompact, formatCount } from "../core/numbers.js";

const [WIDTH, HEIGHT] = [440, 270];
const [TOP, MAX_COLUMN_HEIGHT, MAX_COLUMN_WIDTH] = [14, 212, 130];
const [ELEVATION_X, SECTION_X] = [135, 345];
const MIN_RING_THICKNESS = 3;
const MAX_STRIP_COUNT = 200;

export function describeWrap({ plies, strip_width_mm, clear_spacing_mm }) {
  if (!plies) return "none";
  const layout = clear_spacing_mm
    ? `${strip_width_mm} mm strips, ${clear_spacing_mm} mm gaps`
    : "full wrap";
  return `${formatCount(plies, "ply", "plies")}, ${layout}`;
}

export const drawLabel = (x, y, text, anchor = "middle") =>
  createSvgElement("text", { x, y, "text-anchor": anchor }, text);

export const drawHorizontalDimension = (from, to, y, text) => [
  createSvgElement("path.dimension", { d: `M${from} ${y - 4}v8m0-4H${to}m0-4v8` }),
  drawLabel((from + to) / 2, y + 17, text),
];

export const drawVerticalDimension = (x, from, to) =>
  createSvgElement("path.dimension", { d: `M${x - 4} ${from}h8m-4 0V${to}m-4 0h8` });

/** Returns the hoop-fibre pattern and the gradient that shades the cylinder. */
function definePaints() {
  const patternAttributes = { id: "hoops", width: 8, height: 4, patternUnits: "userSpaceOnUse" };
  const gradientStops = [
    [0, "#0004"],
    [0.32, "#fff4"],
    [0.6, "#0000"],
    [1, "#0005"],
  ];
  return createSvgElement(
    "defs",
    createSvgElement(
      "pattern",
      patternAttributes,
      createSvgElement("rect.frp", { width: 8, height: 4 }),
      createSvgElement("rect.fibre", { width: 8, height: 1 }),
    ),
    createSvgElement(
      "linearGradient",
      { id: "roundness" },
      gradientStops.map(([offset, colour]) =>
        createSvgElement("stop", { offset, "stop-color": colour }),
      ),
    ),
  );
}

function drawElevation(wrap, heightMm, scale) {
  const [width, height] = [wrap.diameter_mm * scale, heightMm * scale];
  const [left, right, bottom] = [ELEVATION_X - width / 2, ELEVATION_X + width / 2, TOP + height];
  const gap = (wrap.clear_spacing_mm ?? 0) * scale;
  const strip = gap ? Math.min(wrap.strip_width_mm * scale, height) : height;
  const strips = Array.from(
    { length: Math.min(Math.ceil(height / (strip + gap)), MAX_STRIP_COUNT) },
    (_, index) => {
      const y = TOP + index * (strip + gap);
      return createSvgElement("rect", {
        x: left - 1,
        y,
        width: width + 2,
        height: Math.min(strip, bottom - y),
        fill: "url(#hoops)",
      });
    },
  );
  const gapEnd = Math.min(TOP + strip + gap, bottom);
  const stripText = TOP + strip / 2 + 4;
  return [
    createSvgElement("rect.concrete", { x: left, y: TOP, width, height }),
    wrap.plies > 0 && strips,
    createSvgElement("rect", {
      x: left - 1,
      y: TOP,
      width: width + 2,
      height,
      fill: "url(#roundness)",
    }),
    drawHorizontalDimension(left, right, bottom + 12, `⌀ ${wrap.diameter_mm} mm`),
    wrap.height_mm === heightMm && [
      drawVerticalDimension(left - 12, TOP, bottom),
      drawLabel(left - 19, TOP + height / 2, heightMm, "end"),
    ],
    gap > 0 && [
      drawVerticalDimension(right + 12, TOP, TOP + strip),
      drawVerticalDimension(right + 12, TOP + strip, gapEnd),
      drawLabel(right + 20, stripText, `${wrap.strip_width_mm} strip`, "start"),
      drawLabel(
        right + 20,
        Math.max((TOP + strip + gapEnd) / 2 + 4, stripText + 14),
        `${wrap.clear_spacing_mm} gap`,
        "start",
      ),
    ],
  ];
}

function drawSection(wrap, scale) {
  const radius = (wrap.diameter_mm * scale) / 2;
  const ring = Math.max(wrap.plies * wrap.ply_thickness_mm * scale, MIN_RING_THICKNESS);
  const centre = { cx: SECTION_X, cy: TOP + MAX_COLUMN_HEIGHT / 2 };
  return [
    wrap.plies > 0 && createSvgElement("circle.frp", { ...centre, r: radius + ring }),
    createSvgElement("circle.concrete", { ...centre, r: radius }),
    drawLabel(SECTION_X, centre.cy + 4, "Concrete"),
    drawLabel(
      SECTION_X,
      centre.cy + radius + ring + 20,
      `${wrap.plies} × ${formatCompact(wrap.ply_thickness_mm)} mm of FRP`,
    ),
  ];
}

export function buildSketchPanel(wrap) {
  // A tall column is cropped, so that its strips stay visible.
  const minHeightMm = Math.max(
    2 * wrap.diameter_mm,
    2 * (wrap.strip_width_mm ?? 0) + (wrap.clear_spacing_mm ?? 0),
  );
  const showsFullHeight = wrap.height_mm <= 2 * minHeightMm;
  const heightMm = showsFullHeight ? wrap.height_mm : minHeightMm;
  const scale = Math.min(MAX_COLUMN_HEIGHT / heightMm, MAX_COLUMN_WIDTH / wrap.diameter_mm);
  const attributes = {
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    role: "img",
    "aria-label": `Sketch: ${describeWrap(wrap)}`,
  };
  return {
    key: "sketch",
    title: `The wrap: ${describeWrap(wrap)}`,
    body: createSvgElement(
      "svg.sketch",
      attributes,
      definePaints(),
      drawElevation(wrap, heightMm, scale),
      drawSection(wrap, scale),
    ),
    caption: `${showsFullHeight ? "Elevation" : "Part of the elevation,"} and section, to scale. A thin jacket is drawn thicker.`,
  };
}
