// Panels for one wrap's prediction, shared by the wrap and design views.

import { createElement } from "../core/dom.js";
import {
  formatCompact,
  formatFixed,
  formatInterval,
  formatSignificant,
  formatStrainPct,
} from "../core/numbers.js";
import { capitalise, formatMessage, getFieldLabel } from "../core/text.js";
import { COLOURS, createLineSeries, createPointSeries } from "../results/charts.js";
import { renderBadge, renderTable } from "../results/components.js";
import { buildNotice } from "../results/notices.js";
import { buildOpenSeesPanel } from "../results/opensees.js";
import { buildCurvePanel } from "./curve.js";
import { buildSketchPanel } from "./sketch.js";

// Labels of the codes' constants and intermediate values, which the request schema lacks.
const STEP_LABELS = {
  psi_f: "ψf",
  fcc_mpa: "f′cc, MPa",
  fccd_mpa: "fccd by the equation, MPa",
  frp_ratio: "Volumetric ratio of the FRP",
  capacity_before_cap_kn: "Concrete's resistance before the cap, kN",
  fcd_mpa: "fcd, MPa",
  frp_strain: "FRP strain",
  pressure_mpa: "Pressure, MPa",
  fcc_before_cap_mpa: "fcc before the cap, MPa",
  ecu_before_cap: "εcu before the cap",
  elastic_modulus_mpa: "Ec, MPa",
  rupture_stress_mpa: "Rupture stress, MPa",
  frp_strain_for_ecu: "FRP strain for εcu",
  pressure_for_ecu_mpa: "Pressure for εcu, MPa",
  concrete_resistance_kn: "Concrete's resistance, kN",
};

// The inputs that the form and the note list, and the shape factors, which are 1 for a circle.
const OMITTED_VALUES = new Set([
  ...["fck_mpa", "fc_mpa", "guaranteed_rupture_strain", "aci_with_bending"],
  ...["ka", "kb", "effective_area_ratio"],
]);

export const STRENGTH_KINDS = {
  nominal: "nominal",
  design: "design",
  "design before gamma_rd": "design before γRd",
};

export const formatStrength = (value) => formatFixed(value, 1);

function buildPredictedCurvePanel({ curve, fcc_mpa, ecc }) {
  const [x, y] = [100 * ecc.value, fcc_mpa.value];
  const whisker = { borderWidth: 1.5, borderDash: [3, 3] };
  const strengths = [fcc_mpa.lower, fcc_mpa.upper].map((stress) => [x, stress]);
  const strains = [ecc.lower, ecc.upper].map((strain) => [100 * strain, y]);
  const caption = "The curve of Lam & Teng (2003), through the predicted ultimate point.";
  return buildCurvePanel(curve, "Mean", caption, [
    createPointSeries("", [[x, y]], COLOURS[0]),
    createLineSeries("90% intervals", strengths, COLOURS[1], whisker),
    createLineSeries("", strains, COLOURS[1], whisker),
  ]);
}

function buildCodesPanel({ codes, fcc_mpa, ecc }) {
  const predicted = [
    "Prediction",
    formatStrength(fcc_mpa.value),
    formatStrainPct(ecc.value),
    `A mean with no factors, and no design value: 90% interval ${formatInterval(fcc_mpa, formatStrength)} MPa.`,
  ];
  const rows = (codes ?? []).map(({ code, clause, strength_kind, fcc_mpa, ecu, reason, notes }) => [
    [code, createElement("small", clause)],
    [
      createElement("strong", formatStrength(fcc_mpa)),
      !reason && createElement("small", STRENGTH_KINDS[strength_kind]),
    ],
    formatStrainPct(ecu),
    reason
      ? [renderBadge(false, "No value"), " ", formatMessage(reason)]
      : notes.map(formatMessage).join(" "),
  ]);
  return {
    key: "codes",
    title: "What the codes allow",
    wide: true,
    body: renderTable(["<Source", "Strength|MPa", "Strain|%", "<Remarks"], [predicted, ...rows]),
    caption: codes
      ? "The codes' strengths take different factors afterwards, so they do not compare directly."
      : "Fill in “For the design codes” to get design values. Mean values never stand in.",
  };
}

function buildLimitsPanel({ code_limits, codes }) {
  const createRowBuilder =
    (source) =>
    ({ name, clause, value, passed, governs }) => [
      name,
      source + clause,
      formatSignificant(value),
      renderBadge(passed, governs ? "Capped" : undefined),
    ];
  const rows = [
    ...code_limits.map(createRowBuilder("")),
    ...(codes ?? []).flatMap((code) => code.limits.map(createRowBuilder(`${code.short_name}: `))),
  ];
  const caption = `The first ${code_limits.length} are on mean values, and the rest on each code's own.`;
  return {
    key: "limits",
    title: "Limits",
    body: renderTable(["<Limit", "<Clause", "Value", "Result"], rows),
    caption,
  };
}

function buildStepsPanel({ codes }) {
  const codesWithValue = (codes ?? []).filter((code) => !code.reason);
  const values = codesWithValue.map(({ factors, steps }) => ({ ...factors, ...steps }));
  const names = new Set(values.flatMap(Object.keys)).difference(OMITTED_VALUES);
  const rows = [...names].map((name) => [
    STEP_LABELS[name] ?? capitalise(getFieldLabel(name)),
    ...values.map((item) => formatCompact(item[name])),
  ]);
  const body = renderTable(["<", ...codesWithValue.map((code) => code.short_name)], rows);
  return (
    codesWithValue.length > 0 && { key: "working", title: "The codes' factors and working", body }
  );
}

export const buildWrapPanels = (wrap, response) => [
  buildSketchPanel(wrap),
  buildPredictedCurvePanel(response),
  buildCodesPanel(response),
  buildLimitsPanel(response),
  buildStepsPanel(response),
  buildOpenSeesPanel(response.curve.opensees, "Mean values."),
];

/** Returns a notice of the failed limits and of the codes that give no value. */
export function buildCodeNotice({ code_limits, codes }) {
  const lines = [
    ...code_limits
      .filter((limit) => !limit.passed)
      .map(({ name, clause }) => `${name} is not met: ${clause}.`),
    ...(codes ?? [])
      .filter((code) => code.reason)
      .map(({ code, reason }) => formatMessage(`${code}: ${reason}`)),
  ];
  return buildNotice("warning", "This wrap misses a limit, or a code gives it no value", lines);
}

export const describeHandCheck = ({ explicit_equations: { strength_ratio, strain_ratio } }) =>
  `For a hand check, the model's explicit equations give fcc/fco = ${formatFixed(strength_ratio, 2)} ` +
  `and εcc/εco = ${formatFixed(strain_ratio, 1)}.`;

export const describeModelInputs = (response) =>
  `The model was given fco = ${formatCompact(response.fco_mpa)} MPa, εco = ${formatCompact(response.eco)} and a hoop rupture strain ` +
  `of ${formatCompact(response.hoop_rupture_strain)}. The column is short and circular, with hoop fibres and no bars.`;
