// The section of a reinforced column to scale: bars, wrap and effectively confined area.

import { createSvgElement } from "../core/dom.js";
import { formatCompact, formatCount } from "../core/numbers.js";
import { drawHorizontalDimension, drawLabel, drawVerticalDimension } from "./sketch.js";

const [WIDTH, HEIGHT] = [400, 290];
const [CENTRE_X, CENTRE_Y, MAX_WIDTH, MAX_HEIGHT] = [200, 122, 270, 216];
const MIN_WRAP_THICKNESS = 3;
// The request has no cover, and no result depends on it.
const NOMINAL_COVER_MM = 40;

/** Returns the [x, y] of `count` bars evenly spaced on a circle. */
function arrangeOnCircle(count, radius) {
  return Array.from({ length: count }, (_, index) => {
    const angle = (2 * Math.PI * index) / count;
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });
}

/** Returns the [x, y] of `count` bars: one in each corner, and the others in the widest gaps. */
function arrangeOnRectangle(count, x, y) {
  const corners = [
    [-x, -y],
    [x, -y],
    [x, y],
    [-x, y],
  ];
  const gapCounts = [1, 1, 1, 1];
  for (let added = 0; added < count - 4; added += 2) {
    const side = x / gapCounts[0] >= y / gapCounts[1] ? 0 : 1;
    gapCounts[side] += 1;
    if (added + 1 < count - 4) gapCounts[side + 2] += 1;
  }
  return corners.flatMap(([fromX, fromY], side) => {
    const [toX, toY] = corners[(side + 1) % 4];
    return Array.from({ length: gapCounts[side] }, (_, index) => {
      const fraction = index / gapCounts[side];
      return [fromX + fraction * (toX - fromX), fromY + fraction * (toY - fromY)];
    });
  });
}

/**
 * Returns the outline of the confined core, whose sides are parabolas between the rounded corners.
 * They leave the corners at 45°, or for ACI parallel to the diagonals.
 */
function traceConfinedCore(x, y, radius, followsDiagonals) {
  const [flatX, flatY] = [x - radius, y - radius];
  const slope = followsDiagonals ? y / x : 1;
  // A quadratic Bézier curve is a parabola whose tangents meet at its control point.
  const [controlY, controlX] = [y - flatX * slope, x - flatY / slope];
  const arc = (toX, toY) => `A${radius} ${radius} 0 0 1 ${toX} ${toY}`;
  return [
    `M${-flatX} ${-y}Q0 ${-controlY} ${flatX} ${-y}${arc(x, -flatY)}`,
    `Q${controlX} 0 ${x} ${flatY}${arc(flatX, y)}`,
    `Q0 ${controlY} ${-flatX} ${y}${arc(-x, flatY)}`,
    `Q${-controlX} 0 ${-x} ${-flatY}${arc(-flatX, -y)}Z`,
  ].join("");
}

/** Returns the panel with the section of `request`, wrapped in `plies` plies. */
export function buildSectionPanel(request, { section }, plies) {
  const isCircular = section.shape === "circle";
  const widthMm = request.diameter_mm ?? request.width_mm;
  const depthMm = request.diameter_mm ?? request.depth_mm;
  const scale = Math.min(MAX_WIDTH / widthMm, MAX_HEIGHT / depthMm);
  const [x, y] = [(widthMm * scale) / 2, (depthMm * scale) / 2];
  const radius = isCircular ? x : request.corner_radius_mm * scale;
  const wrap = plies ? Math.max(plies * request.ply_thickness_mm * scale, MIN_WRAP_THICKNESS) : 0;
  const drawOutline = (className, offset) =>
    createSvgElement(`rect.${className}`, {
      x: -x - offset,
      y: -y - offset,
      width: 2 * (x + offset),
      height: 2 * (y + offset),
      rx: radius + offset,
    });

  const barRadius = (request.bar_diameter_mm * scale) / 2;
  const cover = Math.min(NOMINAL_COVER_MM * scale, x / 3, y / 3) + barRadius;
  // A large corner radius moves the corner bars inwards.
  const inset = Math.max(cover, radius - (radius - cover) * Math.SQRT1_2);
  const bars = isCircular
    ? arrangeOnCircle(request.bar_count, x - cover)
    : arrangeOnRectangle(request.bar_count, x - inset, y - inset);

  const ratio = plies ? section.effective_area_ratio : null;
  const core = traceConfinedCore(x, y, radius, request.code.startsWith("aci"));
  const size = isCircular ? `⌀ ${widthMm} mm` : `${widthMm} mm`;
  const wrapText = plies
    ? `${plies} × ${formatCompact(request.ply_thickness_mm)} mm of FRP`
    : "no wrap";
  const barText = `${formatCount(request.bar_count, "bar")} of ${request.bar_diameter_mm} mm`;
  const drawing = createSvgElement(
    "g",
    { transform: `translate(${CENTRE_X} ${CENTRE_Y})` },
    plies > 0 && drawOutline("frp", wrap),
    drawOutline("concrete", 0),
    ratio && createSvgElement("path.confined", { d: core }),
    bars.map(([cx, cy]) => createSvgElement("circle.bar", { cx, cy, r: barRadius })),
    drawHorizontalDimension(-x, x, y + 16, size),
    !isCircular && [
      drawVerticalDimension(-x - 16, -y, y),
      drawLabel(-x - 23, 4, depthMm, "end"),
      drawLabel(x + 10, -y + 8, `r = ${request.corner_radius_mm}`, "start"),
    ],
    drawLabel(0, y + 52, `${barText}; ${wrapText}`),
  );
  const attributes = {
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    role: "img",
    "aria-label": `Section: ${barText}; ${wrapText}`,
  };
  const confinedText = ratio
    ? `Blue is effectively confined: ${Math.floor(100 * ratio)}% of the concrete. `
    : "";
  return {
    key: "section",
    title: "Section",
    body: createSvgElement("svg.sketch", attributes, drawing),
    caption: `${confinedText}To scale, but a thin wrap is drawn thicker, and the cover and the layout of the bars are nominal.`,
  };
}
