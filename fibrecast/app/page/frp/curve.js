// The stress–strain curve of confined concrete.

import { formatMessage } from "../core/text.js";
import { COLOURS, createLineSeries, GREY } from "../results/charts.js";

const toPairs = (points) => points.map(({ strain, stress_mpa }) => [100 * strain, stress_mpa]);

/** Returns the panel of `curve`. `basis` names the kind of stress, such as "Mean". */
export function buildCurvePanel(curve, basis, caption, extraSeries = []) {
  const confined = curve.confined && [
    createLineSeries("Confined", toPairs(curve.confined), COLOURS[0]),
    ...extraSeries,
  ];
  const rows = ["confined", "plain"].flatMap((name) =>
    (curve[name] ?? []).map(({ strain, stress_mpa }) => [name, strain, stress_mpa]),
  );
  return {
    key: "curve",
    title: "Stress against strain",
    chart: {
      description: "Axial stress against strain, of confined and of plain concrete.",
      x: { title: "Axial strain (%)" },
      y: { title: `${basis} axial stress (MPa)` },
      series: [confined, createLineSeries("Plain, to its peak", toPairs(curve.plain), GREY)],
    },
    csvRows: [["curve", "strain", `${basis.toLowerCase()}_stress_mpa`], ...rows],
    caption: curve.reason ? formatMessage(`No confined curve: ${curve.reason}`) : caption,
  };
}
