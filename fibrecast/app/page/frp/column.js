// The column view: the fewest plies that carry a reinforced column's load, by a design code.

import { capitalise } from "../core/text.js";
import { MAPPING_STYLESHEET } from "../mapping/mapping-editor.js";
import {
  buildNotice,
  listAssumptions,
  listFieldDiagnostics,
  listMessages,
  sortBySeverity,
} from "../results/notices.js";
import { buildOpenSeesPanel } from "../results/opensees.js";
import { buildAssumptionsPanel } from "../results/prediction-panels.js";
import { buildSectionPanel } from "./column-drawing.js";
import {
  buildCapacityPanel,
  buildComparisonPanel,
  buildEstimatePanel,
  buildFactorsPanel,
  buildLimitsPanel,
  buildMaterialSummary,
  buildMemberSummary,
  buildStepsPanel,
  buildSymbolsPanel,
  formatPlies,
  formatUtilisation,
} from "./column-panels.js";
import { buildCurvePanel } from "./curve.js";
import { CODE_FACTORS, FIBRE_TYPE, SYSTEM } from "./fields.js";
import { buildSchedulePanel } from "./schedule.js";

const ROUTE = "frp/column";

const CODE_OPTIONS = [
  ["aci-440.2r-17", "ACI 440.2R-17"],
  ["cnr-dt-200-r1", "CNR-DT 200 R1"],
  ["fib-14", "fib Bulletin 14"],
];

const BENDING_ADVICE =
  "Under bending, take the curve below to an N–M diagram: as CSV, in OpenSees, or in structuralcodes.";

const SECTIONS = [
  {
    title: "Basis",
    fields: [
      { name: "code", options: CODE_OPTIONS },
      "exposure",
      {
        name: "with_bending",
        label: "Action",
        hint: "With bending, only a material law",
        options: [
          ["false", "Axial load alone"],
          ["true", "With bending"],
        ],
      },
    ],
  },
  {
    title: "Column",
    fields: [
      {
        alternatives: ["diameter_mm", "width_mm"],
        label: "The size of the section",
        hint: "Select Width for a rectangle",
      },
      { name: "depth_mm", visibleWith: "width_mm" },
      { name: "corner_radius_mm", visibleWith: "width_mm" },
      "effective_length_mm",
      "fck_mpa",
      "bar_count",
      "bar_diameter_mm",
      "fyk_mpa",
      "transverse_steel",
    ],
  },
  {
    title: "Loads",
    fields: ["dead_load_kn", "live_load_kn", "sustained_live_load", "design_load_kn"],
  },
  {
    title: "Sheet",
    fields: [
      FIBRE_TYPE,
      "frp_modulus_gpa",
      "ply_thickness_mm",
      "guaranteed_rupture_strain",
      { name: "plies", hint: "Empty finds the fewest" },
      "max_plies",
    ],
  },
  {
    title: "Tested mean values",
    collapsed: true,
    fields: [
      { alternatives: ["fco_mpa", "fc_cube_mpa"], label: "The mean strength" },
      "fym_mpa",
      "coupon_strain",
    ],
  },
  {
    title: "Override a factor",
    collapsed: true,
    fields: [SYSTEM, ...CODE_FACTORS, "gamma_s", "fib_eccentricity_factor"],
  },
];

function describeConclusion({ plies, utilisation, code_name, adequate, confined_concrete }) {
  if (plies === null) {
    if (adequate === null && confined_concrete)
      return "A material law only: the member is not checked";
    return `No wrap can be accepted by ${code_name}`;
  }
  const subject = plies ? `With ${formatPlies(plies)}` : "Without a wrap";
  return `${subject}, the column carries the load by ${code_name}: utilisation ${formatUtilisation(utilisation)}`;
}

function buildCurvePanels({ curve, confined_concrete: concrete, evaluated_plies }) {
  if (!curve) return [];
  const basis = capitalise(concrete.strength_kind);
  const description = `${basis} values for ${formatPlies(evaluated_plies)}`;
  const reminder =
    concrete.strength_kind === "nominal" ? " ACI's factors on the member still apply." : "";
  return [
    buildCurvePanel(curve, basis, `${description}, on the curve of Lam & Teng (2003).${reminder}`),
    buildOpenSeesPanel(curve.opensees, `${description}.`),
  ];
}

async function calculate(formValues, { postRequest }) {
  const request = { ...formValues, with_bending: formValues.with_bending !== "false" };
  const response = await postRequest(ROUTE, request);
  const { plies, confined_concrete: concrete } = response;
  const conclusion = describeConclusion(response);
  const errors = listMessages(response, "error");
  const otherDiagnostics = response.diagnostics.filter(({ code }) => code !== "member_not_checked");
  const isMaterialLaw = request.with_bending && !errors.length;
  const warnings = listMessages({ diagnostics: otherDiagnostics }, "warning");
  if (request.with_bending) warnings.unshift(BENDING_ADVICE);
  const drawnPlies = request.plies ?? (concrete ? response.evaluated_plies : 0);
  const [curvePanel, openSeesPanel] = buildCurvePanels(response);
  return {
    model: response.estimate ? response.model : null,
    headline:
      plies === null
        ? ""
        : `${formatPlies(plies)}, utilisation ${formatUtilisation(response.utilisation)}`,
    notices: sortBySeverity([
      buildNotice("error", conclusion, errors),
      buildNotice(
        "warning",
        isMaterialLaw ? conclusion : "Check these before you rely on it",
        warnings,
      ),
      plies !== null && { severity: "success", title: conclusion },
    ]),
    fieldDiagnostics: listFieldDiagnostics(response).filter(
      ({ field }) => field !== "with_bending",
    ),
    panels: [
      isMaterialLaw && concrete ? buildMaterialSummary(response) : buildMemberSummary(response),
      buildSectionPanel(request, response, drawnPlies),
      request.with_bending ? curvePanel : buildCapacityPanel(response),
      !request.with_bending && buildComparisonPanel(response),
      buildSymbolsPanel(response),
      buildFactorsPanel(response),
      buildStepsPanel(response),
      buildLimitsPanel(response),
      buildEstimatePanel(response),
      !request.with_bending && curvePanel,
      openSeesPanel,
      buildAssumptionsPanel([...listAssumptions(response), ...response.notes], true),
      buildSchedulePanel(),
    ],
  };
}

export default {
  id: "column",
  tabLabel: "Size a wrap",
  stylesheets: [
    import.meta.resolve("./frp.css"),
    import.meta.resolve("./column.css"),
    MAPPING_STYLESHEET,
  ],
  route: ROUTE,
  title: "FRP wrap for a reinforced column",
  subtitle: "The fewest plies that carry the load by a design code, with every step to check.",
  isCodeCalculation: true,
  // A wrap from another tab would turn the search into a check.
  getSharedName: (name) => (name === "plies" ? null : name),
  sections: SECTIONS,
  example: {
    code: "aci-440.2r-17",
    exposure: "interior",
    with_bending: false,
    diameter_mm: 400,
    effective_length_mm: 2000,
    fck_mpa: 22,
    bar_count: 8,
    bar_diameter_mm: 20,
    fyk_mpa: 420,
    dead_load_kn: 900,
    live_load_kn: 650,
    fibre_type: "carbon",
    frp_modulus_gpa: 230,
    ply_thickness_mm: 0.167,
    guaranteed_rupture_strain: 0.013,
  },
  calculate,
};
