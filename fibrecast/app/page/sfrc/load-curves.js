// The load–CMOD curve of each recorded beam, with FL and F1 to F4 marked.

import { formatFixed } from "../core/numbers.js";
import { COLOURS, createLineSeries, createPointSeries } from "../results/charts.js";
import { renderTable } from "../results/components.js";

const MARKERS = {
  fl_kn: ["FL", "triangle"],
  f1_kn: ["F1", "circle"],
  f2_kn: ["F2", "rect"],
  f3_kn: ["F3", "rectRot"],
  f4_kn: ["F4", "crossRot"],
};
const AXIS_TITLES = { cmod_mm: "CMOD", deflection_mm: "Deflection" };
const MAX_PLOT_COUNT = 36;

function buildCurvePanel({ displacement, readings, points }, label, index, maxLoadKn) {
  const numbers = readings.split(" ").map(Number);
  const pairs = numbers.flatMap((mm, i) => (i % 2 ? [] : [[mm, numbers[i + 1]]]));
  const axisTitle = AXIS_TITLES[displacement];
  const markers = points.map(([name, ...pair]) => {
    const [symbol, pointStyle] = MARKERS[name];
    const style = { pointStyle, pointRadius: 5, borderWidth: 2, order: -1, clip: false };
    return createPointSeries(symbol, [pair], COLOURS[1], style);
  });
  const curve = createLineSeries("", pairs, COLOURS[0], { csvLabel: label, borderWidth: 1.5 });
  return {
    key: `curve-${index}`,
    title: label,
    chart: {
      x: { title: `${axisTitle} (mm)`, min: 0, suggestedMax: 4 },
      y: { title: "Load (kN)", suggestedMax: 1.05 * maxLoadKn },
      description: `Load against ${axisTitle} of ${label}, with FL and F1 to F4 marked.`,
      series: [curve, ...markers],
    },
    body: renderTable(
      ["<", ...points.map(([name]) => MARKERS[name][0])],
      [["Load, kN", ...points.map(([, , loadKn]) => formatFixed(loadKn, 2))]],
    ),
  };
}

/** Returns a panel for each of `curves`, on one load scale. `labels` are by beam index. */
export function buildCurvePanels(curves, labels) {
  const maxLoadKn = Math.max(...curves.flatMap(({ points }) => points.map(([, , kn]) => kn)));
  const panels = curves
    .slice(0, MAX_PLOT_COUNT)
    .map((curve, index) => buildCurvePanel(curve, labels[curve.beamIndex], index, maxLoadKn));
  if (curves.length > MAX_PLOT_COUNT)
    panels.at(-1).caption = `The first ${MAX_PLOT_COUNT} of ${curves.length} curves are shown.`;
  return panels;
}
