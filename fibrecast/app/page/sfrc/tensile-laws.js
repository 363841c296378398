// The panels of Model Code 2010 tensile laws, against crack opening and against strain.

import { formatCompact, formatMpa } from "../core/numbers.js";
import { COLOURS, createLineSeries, DASHED } from "../results/charts.js";
import { renderTable } from "../results/components.js";
import { buildOpenSeesPanel } from "../results/opensees.js";

const LAWS = { linear: "Linear", rigid_plastic: "Rigid-plastic" };

/** `sets` is [[label, laws]]. The first set is drawn solid; `basis` starts the caption. */
function buildTensileLawsPanel(sets, basis) {
  const [[, { factors, clause, stress_strain }]] = sets;
  const missingInput = factors.characteristic_length_mm ? "fck" : "a characteristic length";
  const curves = sets.flatMap(([source, laws], setIndex) =>
    Object.entries(LAWS).map(([key, name], lawIndex) => ({
      label: source ? `${name}, ${source}` : name,
      points: laws[key],
      colour: COLOURS[lawIndex],
      style: setIndex ? DASHED : {},
    })),
  );
  const series = curves.map(({ label, points, colour, style }) =>
    createLineSeries(
      label,
      points.map((point) => [point.w_mm, point.design_mpa]),
      colour,
      style,
    ),
  );
  const rows = curves.map(({ label, points }) => [
    label,
    ...points.map((point) => formatMpa(point.characteristic_mpa)),
    ...points.map((point) => formatMpa(point.design_mpa)),
  ]);
  const end = `w = ${formatCompact(factors.wu_mm)} mm`;
  const headings = [
    "<Law|MPa",
    "Charact.|w = 0",
    `Charact.|${end}`,
    "Design|w = 0",
    `Design|${end}`,
  ];
  return {
    key: "laws",
    isCodeValue: true,
    title: "Design tensile laws",
    wide: true,
    chart: {
      description: "Design tensile stress against crack opening; the table gives the values.",
      x: { title: "Crack opening w (mm)", max: factors.wu_mm },
      y: { title: "Design stress (MPa)", grace: "5%" },
      series,
    },
    body: renderTable(headings, rows),
    csvRows: [
      ["law", "w_mm", "characteristic_mpa", "design_mpa"],
      ...curves.flatMap(({ label, points }) =>
        points.map((point) => [label, point.w_mm, point.characteristic_mpa, point.design_mpa]),
      ),
    ],
    caption:
      `${basis} Design stress is the characteristic over γF = ${factors.gamma_f} and ` +
      `K = ${factors.orientation_factor} (${clause}). ` +
      (stress_strain ? "" : `For a stress–strain law, enter ${missingInput} with the factors.`),
  };
}

/** Returns the panels of the first of `sets` as stress–strain laws, if it has them. */
function buildStressStrainPanels([[source, { stress_strain: laws, factors }]]) {
  if (!laws) return [];
  const entries = Object.entries(LAWS);
  const series = entries.map(([key, name], index) => {
    const tension = laws[key].points.filter(({ strain }) => strain >= 0);
    const pairs = tension.map(({ strain, stress_mpa }) => [100 * strain, stress_mpa]);
    return createLineSeries(name, pairs, COLOURS[index]);
  });
  const rows = entries.flatMap(([key, name]) =>
    laws[key].points.map(({ strain, stress_mpa }) => [name, strain, stress_mpa]),
  );
  const chartPanel = {
    key: "stress-strain",
    title: source ? `Design stress against strain, ${source}` : "Design stress against strain",
    chart: {
      description: "Design tensile stress against strain, for both laws.",
      x: { title: "Tensile strain (%)" },
      y: { title: "Design stress (MPa)", grace: "5%" },
      series,
    },
    csvRows: [["law", "strain", "design_stress_mpa"], ...rows],
    caption:
      `Strain is the crack opening over ${formatCompact(factors.characteristic_length_mm)} mm. The CSV and ` +
      `the OpenSees materials also have the compression branch, for fck = ${formatCompact(laws.fck_mpa)} MPa (${laws.clause}).`,
  };
  const openSeesPanels = entries.map(([key, name]) => ({
    ...buildOpenSeesPanel(laws[key].opensees, "Design values, for monotonic loading."),
    key: `opensees-${key}`,
    title: `OpenSees material: ${name.toLowerCase()} law`,
  }));
  return [chartPanel, ...openSeesPanels].map((panel) => ({ ...panel, isCodeValue: true }));
}

/** Returns the panels of `sets`, which is [[label, laws]]. `basis` starts the first caption. */
export const buildLawPanels = (sets, basis) => [
  buildTensileLawsPanel(sets, basis),
  ...buildStressStrainPanels(sets),
];
