// The panels of a column: conclusion, capacity chart, comparison and line-by-line calculation.

import { createElement } from "../core/dom.js";
import { formatCount, formatFixed, formatInterval, formatStrainPct } from "../core/numbers.js";
import { formatMessage } from "../core/text.js";
import { COLOURS, createLineSeries, createPointSeries, DASHED, DOTTED } from "../results/charts.js";
import { buildSummaryPanel, renderBadge, renderTable, renderTile } from "../results/components.js";
import { formatStepValue, typesetFormula } from "./formulas.js";
import { formatStrength, STRENGTH_KINDS } from "./panels.js";

const SOURCE_LABELS = {
  secondary: "Secondary source",
  provided: "Your value",
};

export const formatPlies = (count) => formatCount(count, "ply", "plies");
// Capacities are rounded down and demands up, so that an overload never looks acceptable.
const formatCapacity = (kn) => formatFixed(kn && Math.floor(kn + 1e-9), 0);
const formatLoad = (kn) => formatFixed(kn && Math.ceil(kn - 1e-9), 0);
export const formatUtilisation = (value) =>
  formatFixed(value && Math.ceil(100 * value - 1e-9) / 100, 2);

const renderClause = ({ clause, source }) => [
  clause,
  source in SOURCE_LABELS && [
    " ",
    createElement(
      `span.badge.${source === "secondary" ? "warning" : "neutral"}`,
      SOURCE_LABELS[source],
    ),
  ],
];

export function buildMemberSummary(response) {
  const { plies, code_name, sheet_m2_per_m } = response;
  const describePlies = () => {
    if (plies === null) return "None: a limit is not met";
    return plies ? `${formatFixed(sheet_m2_per_m, 2)} m²/m, without laps` : "No wrap is needed";
  };
  const renderForce = (name, label, format, detail) =>
    renderTile({ name, label, value: format(response[name]), unit: "kN", detail });
  return buildSummaryPanel(
    [
      renderTile({
        name: "plies",
        label: "Wrap",
        value: plies ?? "–",
        unit: plies !== null && (plies === 1 ? "ply" : "plies"),
        detail: describePlies(),
        isPrimary: true,
      }),
      renderForce("design_load_kn", "Design load", formatLoad, "Factored"),
      renderForce("unstrengthened_capacity_kn", "Capacity before", formatCapacity, "Unwrapped"),
      renderForce(
        "capacity_kn",
        "Capacity after",
        formatCapacity,
        response.capacity_kn && `With ${formatPlies(response.evaluated_plies)}`,
      ),
      renderTile({
        name: "utilisation",
        label: "Utilisation",
        value: formatUtilisation(response.utilisation),
        detail: "Load / capacity",
      }),
    ],
    `By ${code_name}, for a short column under axial load alone. Capacities are rounded down, and demands up.`,
  );
}

export function buildMaterialSummary({ confined_concrete: concrete, evaluated_plies, code_name }) {
  return buildSummaryPanel(
    [
      renderTile({
        name: "fcc_mpa",
        label: `Confined strength, ${STRENGTH_KINDS[concrete.strength_kind]}`,
        value: formatStrength(concrete.fcc_mpa),
        unit: "MPa",
        detail: `Unconfined ${formatStrength(concrete.unconfined_strength_mpa)}`,
        isPrimary: true,
      }),
      renderTile({
        name: "ecu",
        label: "Ultimate strain",
        value: formatStrainPct(concrete.ecu),
        unit: "%",
        detail: `FRP strain ${formatStrainPct(concrete.frp_strain)}%`,
      }),
    ],
    `The material law of ${formatPlies(evaluated_plies)} by ${code_name}, reduced for bending. The member is not checked. Enter “Plies to check” for another wrap.`,
  );
}

export function buildCapacityPanel({ capacity_by_plies_kn, design_load_kn, plies, limits }) {
  const pairs = capacity_by_plies_kn.map((capacity, count) => [count, capacity]);
  const maxPlies = pairs.length - 1;
  const load = [0, maxPlies].map((count) => [count, design_load_kn]);
  const isOverReliant = limits.some(({ id, passed }) => id === "strengthening_limit" && !passed);
  return (
    pairs.length > 0 && {
      key: "capacity",
      title: "Capacity against plies",
      chart: {
        description: "Axial capacity for each number of plies, and the design load.",
        x: { title: "Plies", max: maxPlies, step: Math.ceil(maxPlies / 9) },
        y: { title: "Axial force (kN)", grace: "5%" },
        series: [
          createLineSeries("Capacity", pairs, COLOURS[0], DOTTED),
          createLineSeries("Design load", load, COLOURS[1], DASHED),
          plies !== null &&
            createPointSeries("Selected wrap", [pairs[plies]], COLOURS[2], { pointRadius: 7 }),
        ],
      },
      caption: isOverReliant
        ? "No wrap may be used at this load, whatever its capacity: the strengthening limit is not met."
        : "A wrap adds nothing until it reaches the code's minimum confinement.",
    }
  );
}

export function buildComparisonPanel(response) {
  const rows = [response, ...response.other_codes].map((result, index) => [
    index ? result.code_name : createElement("strong", result.code_name),
    result.plies ?? "–",
    formatLoad(result.design_load_kn),
    formatCapacity(result.unstrengthened_capacity_kn),
    formatCapacity(result.capacity_kn),
    formatUtilisation(result.utilisation),
  ]);
  const reasons = response.other_codes
    .filter(({ reason }) => reason && reason !== response.reason)
    .map(({ code_name, reason }) =>
      createElement("p.caption", `${code_name}: ${formatMessage(reason)}`),
    );
  return {
    key: "comparison",
    title: "The three codes",
    wide: true,
    body: [
      renderTable(["<Code", "Plies", "Load|kN", "Before|kN", "After|kN", "Utilisation"], rows),
      reasons,
    ],
    caption:
      "The first row is the chosen code. Each code has its own load and safety factors, and CNR alone has no allowance for accidental eccentricity: check that separately.",
  };
}

export function buildEstimatePanel({ estimate, confined_concrete: concrete, code_name }) {
  if (!estimate) return null;
  const rows = [
    [
      `${code_name}, ${STRENGTH_KINDS[concrete.strength_kind]}`,
      formatStrength(concrete.fcc_mpa),
      formatStrainPct(concrete.ecu),
    ],
    ["Model, mean", formatStrength(estimate.fcc_mpa.value), formatStrainPct(estimate.ecc.value)],
    [
      "Model, 90% interval",
      formatInterval(estimate.fcc_mpa, formatStrength),
      formatInterval(estimate.ecc, formatStrainPct),
    ],
  ];
  return {
    key: "estimate",
    title: "The code beside the tests",
    body: renderTable(["<Source", "Strength|MPa", "Strain|%"], rows),
    caption:
      `The estimate is ${formatFixed(estimate.margin, 2)} times the code's strength, and its lower end ` +
      `${formatFixed(estimate.margin_lower, 2)} times. It is for plain concrete with fco = ` +
      `${formatStrength(estimate.fco_mpa)} MPa and a coupon strain of ${estimate.coupon_strain}` +
      `${estimate.in_domain ? "" : ", extrapolated beyond the tested cylinders"}. It does not affect the plies.`,
  };
}

export function buildLimitsPanel({ limits }) {
  const rows = limits.map((limit) => [
    typesetFormula(limit.name),
    formatStepValue(limit.value),
    renderBadge(limit.passed, limit.governs ? "Capped" : undefined),
    renderClause(limit),
  ]);
  const body = renderTable(["<Limit", "Value", "Result", "<Clause"], rows);
  return { key: "column-limits", title: "Limits", wide: true, body };
}

export function buildSymbolsPanel({ inputs }) {
  const rows = inputs.map(({ title, symbol, value, unit }) => [
    title,
    [typesetFormula(symbol), ` = ${formatStepValue(value)} ${unit}`],
  ]);
  return { key: "symbols", title: "Symbols", body: renderTable(["<Input", "<Value"], rows) };
}

export function buildFactorsPanel({ factors }) {
  const rows = factors.map((factor) => [
    [factor.title, createElement("small", renderClause(factor))],
    [typesetFormula(factor.symbol), ` = ${factor.value}`],
  ]);
  return { key: "factors", title: "Factors", body: renderTable(["<Factor", "<Value"], rows) };
}

function renderStep(step) {
  const { symbol, formula, substitution, unit } = step;
  const value = formatStepValue(step.value);
  const expressions = [...new Set([formula, substitution])].filter((text) => text !== value);
  return createElement(
    "li",
    createElement("div.step-title", step.title, createElement("small", renderClause(step))),
    createElement(
      "div.step-working",
      typesetFormula(symbol),
      createElement(
        "div",
        expressions.map((text) => createElement("span.side", "= ", typesetFormula(text), " ")),
        createElement("span.side", "= ", createElement("strong", `${value} ${unit}`)),
      ),
    ),
  );
}

export function buildStepsPanel({ steps, code_name, evaluated_plies }) {
  const wrap = evaluated_plies ? `, with ${formatPlies(evaluated_plies)}` : "";
  return {
    key: "steps",
    title: `Calculation by ${code_name}${wrap}`,
    wide: true,
    body: createElement("ol.steps", steps.map(renderStep)),
    csvRows: [
      ["title", "symbol", "formula", "substitution", "value", "unit", "clause", "source"],
      ...steps.map((step) => [
        step.title,
        step.symbol,
        step.formula,
        step.substitution,
        step.value,
        step.unit,
        step.clause,
        step.source,
      ]),
    ],
    caption:
      "Forces are in kN, lengths in mm and stresses in MPa. A clause that is neither a secondary source nor an own rule was seen in the code's own text.",
  };
}
