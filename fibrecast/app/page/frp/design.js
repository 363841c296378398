// The design view: wraps that meet a target, in order of FRP area.

import { createElement } from "../core/dom.js";
import { flattenPaths } from "../core/link.js";
import { formatConfidence, formatFixed, formatStrainPct } from "../core/numbers.js";
import { capitalise, formatMessage } from "../core/text.js";
import { CONFIDENCE, omitFields, pickFields } from "../form/definitions.js";
import { buildSummaryPanel, renderTable, renderTile } from "../results/components.js";
import {
  buildPredictionNotices,
  listAssumptions,
  listFieldDiagnostics,
  summariseNotices,
} from "../results/notices.js";
import { buildAssumptionsPanel, buildChecksPanel } from "../results/prediction-panels.js";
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
  describeModelInputs,
  formatStrength,
  STRENGTH_KINDS,
} from "./panels.js";
import { describeWrap } from "./sketch.js";

const ROUTE = "frp/design";
const TARGET = [
  { alternatives: ["target_fcc_mpa", "target_strength_ratio"], label: "The strength to reach" },
  { alternatives: ["target_ecc", "target_strain_ratio"], label: "The strain to reach" },
  CONFIDENCE,
  "max_plies",
  "allow_strips",
  {
    name: "strip_widths_mm.0",
    label: "Only strips of this width",
    hint: "Empty tries the usual widths",
  },
];
const LAYOUT = ["plies", "strip_width_mm", "clear_spacing_mm"];

function buildSummary(
  { plies, strip_width_mm, clear_spacing_mm, sheet_m2_per_m, at_confidence, prediction },
  confidenceLabel,
  strengthBasis,
) {
  const { fcc_mpa, ecc } = prediction;
  return buildSummaryPanel(
    [
      renderTile({
        name: "plies",
        label: "Least FRP",
        value: plies,
        unit: plies === 1 ? "ply" : "plies",
        detail: clear_spacing_mm
          ? `${strip_width_mm} mm strips, ${clear_spacing_mm} mm gaps`
          : "Full wrap",
        isPrimary: true,
      }),
      renderTile({
        name: "sheet_m2_per_m",
        label: "Sheet",
        value: formatFixed(sheet_m2_per_m, 2),
        unit: "m²/m",
        detail: "Without overlaps",
      }),
      renderTile({
        name: "fcc_mpa",
        label: `${capitalise(strengthBasis)} strength ${confidenceLabel}`,
        value: formatStrength(at_confidence.fcc_mpa),
        unit: "MPa",
        detail: `Estimated mean ${formatStrength(fcc_mpa.value)}`,
      }),
      renderTile({
        name: "ecc",
        label: `Mean strain ${confidenceLabel}`,
        value: formatStrainPct(at_confidence.ecc),
        unit: "%",
        detail: `Estimate ${formatStrainPct(ecc.value)}`,
      }),
    ],
    "The target is met with no partial or environmental factor. For a member under load, use “Size a wrap”.",
  );
}

function buildOptionsPanel(options, wraps, createLink) {
  const rows = options.map(({ sheet_m2_per_m, at_confidence, prediction }, index) => {
    const name = describeWrap(wraps[index]);
    return [
      [name, !prediction.in_domain && [" ", createElement("span.badge.warning", "Extrapolated")]],
      formatFixed(sheet_m2_per_m, 2),
      createElement("strong", formatStrength(at_confidence.fcc_mpa)),
      formatStrainPct(at_confidence.ecc),
      ...(prediction.codes ?? []).map((code) =>
        code.reason ? "None" : formatStrength(code.fcc_mpa),
      ),
      createElement(
        "a.screen-only",
        { href: createLink("wrap", wraps[index]), "aria-label": `Open ${name}` },
        "Open",
      ),
    ];
  });
  const codes = (options[0].prediction.codes ?? []).map(
    (code) => `${code.short_name}|${STRENGTH_KINDS[code.strength_kind]}, MPa`,
  );
  return {
    key: "options",
    title: "Wraps that reach the target",
    wide: true,
    body: renderTable(["<Layout", "Sheet|m²/m", "Strength|MPa", "Strain|%", ...codes, ""], rows),
    caption:
      "Strength and strain are at the stated confidence. The panels below are for the first wrap.",
  };
}

function describeGrid({ plies, strip_widths_mm, clear_spacings_mm }) {
  const strips = ` and as strips of ${strip_widths_mm.join(", ")} mm with gaps of ${clear_spacings_mm.join(", ")} mm`;
  return `Up to ${plies.at(-1)} plies were tried as a full wrap${strip_widths_mm.length ? strips : ""}.`;
}

async function calculate(request, { postRequest, createLink }) {
  const response = await postRequest(ROUTE, request);
  const notes = [...response.notes, describeGrid(response.grid)];
  if (!response.options.length) {
    const lines = [formatMessage(response.reason)];
    return {
      model: response.model,
      headline: lines[0],
      notices: [
        response.target_met
          ? { severity: "info", title: "No wrap is needed", lines }
          : { severity: "error", title: "No wrap found", lines },
      ],
      panels: [buildAssumptionsPanel([...notes, ...listAssumptions(response)], true)],
    };
  }
  const column = omitFields(request, [...TARGET, "strip_widths_mm"]);
  const wraps = response.options.map((option) => ({ ...column, ...pickFields(option, LAYOUT) }));
  const { prediction } = response.options[0];
  return {
    model: response.model,
    headline: describeWrap(wraps[0]),
    notices: summariseNotices([...buildPredictionNotices(prediction), buildCodeNotice(prediction)]),
    fieldDiagnostics: listFieldDiagnostics(prediction),
    panels: [
      buildSummary(
        response.options[0],
        `at ${formatConfidence(response)} confidence`,
        response.target.strength_basis,
      ),
      buildOptionsPanel(response.options, wraps, createLink),
      ...buildWrapPanels(wraps[0], prediction),
      buildChecksPanel(prediction),
      buildAssumptionsPanel([
        ...notes,
        describeModelInputs(prediction),
        ...listAssumptions(response),
      ]),
    ],
  };
}

export default {
  id: "design",
  tabLabel: "Reach a target",
  stylesheets: [import.meta.resolve("./frp.css")],
  route: ROUTE,
  title: "FRP wrap for a target",
  subtitle: "The layouts that reach a strength or a strain with the least sheet.",
  sections: [COLUMN, { title: "Target", fields: TARGET }, SHEET, CODES, CODE_OVERRIDES, DETAILS],
  example: flattenPaths({ ...EXAMPLE_COLUMN, target_fcc_mpa: 40, allow_strips: true }),
  getSharedName,
  calculate,
};
