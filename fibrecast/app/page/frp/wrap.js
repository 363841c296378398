// The wrap view: confined strength and strain of one wrapped column.

import { RequestError } from "../core/api.js";
import { flattenPaths } from "../core/link.js";
import {
  formatCompact,
  formatFixed,
  formatMpa,
  formatSignificant,
  formatStrainPct,
} from "../core/numbers.js";
import {
  buildSummaryPanel,
  renderBadge,
  renderEstimateTile,
  renderTable,
  renderTile,
} from "../results/components.js";
import {
  buildPredictionNotices,
  listAssumptions,
  listFieldDiagnostics,
  summariseNotices,
} from "../results/notices.js";
import {
  buildAssumptionsPanel,
  buildChecksPanel,
  buildEffectsPanel,
} from "../results/prediction-panels.js";
import {
  CODE_OVERRIDES,
  CODES,
  COLUMN,
  DETAILS,
  EXAMPLE_COLUMN,
  getSharedName,
  SHEET,
} from "./fields.js";
import {
  buildCodeNotice,
  buildWrapPanels,
  describeHandCheck,
  describeModelInputs,
  formatStrength,
} from "./panels.js";

const ROUTE = "frp/confinement";

const formatStrengthRatio = (value) => formatFixed(value, 2);
const formatStrainRatio = (value) => formatFixed(value, 1);

function buildSummary(response) {
  const strengthTile = renderEstimateTile(
    "fcc_mpa",
    "Confined strength fcc",
    response.fcc_mpa,
    formatStrength,
    "MPa",
  );
  strengthTile.classList.add("primary");
  if (response.lightly_confined)
    strengthTile.lastChild.append(" ", renderBadge(false, "Count on no gain"));
  return buildSummaryPanel(
    [
      strengthTile,
      renderEstimateTile("ecc", "Ultimate strain εcc", response.ecc, formatStrainPct, "%"),
      renderEstimateTile(
        "strength_ratio",
        "Strength ratio fcc/fco",
        response.strength_ratio,
        formatStrengthRatio,
      ),
      renderEstimateTile(
        "strain_ratio",
        "Strain ratio εcc/εco",
        response.strain_ratio,
        formatStrainRatio,
      ),
      renderTile({
        name: "confining_pressure_mpa",
        label: "Confining pressure fl",
        value: formatMpa(response.confining_pressure_mpa),
        unit: "MPa",
        detail: "Effective, at rupture",
      }),
    ],
    "Mean values, not design values. Ranges are 90% intervals for a series of tests in a new laboratory.",
  );
}

function buildTestsPanel(tests) {
  const rows = tests.map(({ id, source, distance, inputs, measured }) => [
    id,
    source,
    inputs.fibre_type,
    formatCompact(inputs.diameter_mm),
    formatStrength(inputs.fco_mpa),
    formatSignificant(inputs.frp_modulus_gpa),
    formatCompact(inputs.frp_thickness_mm),
    formatStrengthRatio(measured.strength_ratio),
    formatStrainRatio(measured.strain_ratio),
    formatFixed(distance, 2),
  ]);
  const headings = [
    "<Test",
    "<Source",
    "<Fibre",
    "Diameter|mm",
    "fco|MPa",
    "Modulus|GPa",
    "FRP|mm",
  ];
  const body = renderTable([...headings, "fcc/fco", "εcc/εco", "Distance|st. dev."], rows);
  return { key: "tests", title: "Nearest real tests", wide: true, body };
}

async function calculate(wrap, { postRequest }) {
  // The service's error would suggest frp_thickness_mm, which this form does not have.
  const missing = ["plies", "ply_thickness_mm"].filter((name) => !(name in wrap));
  if (missing.length)
    throw new RequestError(missing.map((field) => ({ field, msg: "this field is required" })));
  const response = await postRequest(ROUTE, wrap, { include: "explanation,nearest_tests,curve" });
  return {
    model: response.model,
    headline: response.lightly_confined
      ? "Lightly confined: count on no gain in strength"
      : `Mean strength ${formatStrength(response.fcc_mpa.value)} MPa at a strain of ${formatStrainPct(response.ecc.value)}%`,
    notices: summariseNotices([...buildPredictionNotices(response), buildCodeNotice(response)]),
    fieldDiagnostics: listFieldDiagnostics(response),
    panels: [
      buildSummary(response),
      ...buildWrapPanels(wrap, response),
      buildTestsPanel(response.nearest_tests),
      buildEffectsPanel(response.explanation, { fcc_mpa: "fcc", ecc: "εcc" }),
      buildChecksPanel(response),
      buildAssumptionsPanel(
        [describeModelInputs(response), describeHandCheck(response), ...listAssumptions(response)],
        true,
      ),
    ],
  };
}

export default {
  id: "wrap",
  tabLabel: "Predict a wrap",
  stylesheets: [import.meta.resolve("./frp.css")],
  route: ROUTE,
  title: "Strength of a wrapped column",
  subtitle: "What an FRP jacket is likely to add, beside what three codes allow.",
  sections: [
    COLUMN,
    SHEET,
    {
      title: "Layout",
      fields: [
        "plies",
        { name: "strip_width_mm", hint: "Empty for a full wrap" },
        "clear_spacing_mm",
      ],
    },
    CODES,
    CODE_OVERRIDES,
    DETAILS,
  ],
  example: flattenPaths({ ...EXAMPLE_COLUMN, diameter_mm: 150, plies: 2 }),
  getSharedName,
  calculate,
};
