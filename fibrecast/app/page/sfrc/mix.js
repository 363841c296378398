// The mix view: residual strengths of one mix, compared with other fibres.

import { flattenPaths } from "../core/link.js";
import {
  formatCompact,
  formatFixed,
  formatMpa,
  formatProbability,
  formatRoundedDown,
} from "../core/numbers.js";
import { omitFields } from "../form/definitions.js";
import {
  COLOURS,
  createBandSeries,
  createLineSeries,
  createPointSeries,
  DOTTED,
  HOLLOW,
} from "../results/charts.js";
import {
  buildSummaryPanel,
  renderEstimate,
  renderEstimateTile,
  renderTable,
  renderTile,
  renderUserText,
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
import { buildClassesPanel, buildRequirementsNotice } from "./classes.js";
import {
  EXAMPLE_FIBRES,
  EXAMPLE_MIX,
  FIBRE,
  LAW_FACTORS,
  MIX,
  NAME,
  PLANT_TESTS,
  VARIABILITY,
} from "./fields.js";
import { addPlantTests, buildPlantTestsPanel } from "./plant-store.js";
import {
  buildDosageAxis,
  buildDosageSweep,
  pairWithDosage,
  predictBatch,
  toCentralValues,
  validateBatch,
} from "./sweep.js";
import { buildLawPanels } from "./tensile-laws.js";

const ROUTE = "sfrc/residual-strength";
const STAGES = [
  { name: "fr1_mpa", symbol: "fR1", cmod: 0.5 },
  { name: "fr2_mpa", symbol: "fR2", cmod: 1.5 },
  { name: "fr3_mpa", symbol: "fR3", cmod: 2.5 },
  { name: "fr4_mpa", symbol: "fR4", cmod: 3.5 },
];
const CLASS_STAGES = [STAGES[0], STAGES[2]];
const CMOD_AXES = {
  x: { title: "Crack mouth opening, CMOD (mm)", min: 0, max: 4, step: 0.5 },
  y: { title: "Mean strength (MPa)" },
};

const pairWithCmod = (response) => STAGES.map(({ name, cmod }) => [cmod, response[name]]);

function buildSummary(response) {
  const className = response.mc2010_class;
  const classTile = renderTile({
    name: "mc2010_class",
    label: "Estimated class",
    value: className ?? "None",
    detail: className
      ? `${formatProbability(response.class_probability)} probability`
      : "No class applies",
    isPrimary: true,
  });
  const stages = STAGES.map(({ name, symbol }) =>
    renderEstimateTile(name, `Mean ${symbol}`, response[name], formatMpa, "MPa"),
  );
  const characteristic = [
    renderEstimateTile("fr1k_mpa", "Charact. fR1k", response.fr1k_mpa, formatRoundedDown, "MPa"),
    renderEstimateTile("fr3k_mpa", "Charact. fR3k", response.fr3k_mpa, formatRoundedDown, "MPa"),
  ];
  return buildSummaryPanel(
    [classTile, stages, characteristic],
    "Ranges are 90% intervals for a further series of EN 14651 beams. A code class requires beam tests.",
  );
}

function buildCurvePanel(response) {
  const pairs = pairWithCmod(response);
  const series = [
    createLineSeries("Prediction", toCentralValues(pairs), COLOURS[0], DOTTED),
    createBandSeries("90% interval", pairs, COLOURS[0]),
  ];
  const description = "Mean residual strength against crack opening, with its 90% interval.";
  return {
    key: "curve",
    title: "Strength against crack opening",
    chart: { ...CMOD_AXES, description, series },
  };
}

function buildDosagePanel(response, fullSweep) {
  // Limit the x axis to twice the mix's dosage, extended to include the nearest tests.
  const getDosage = ({ inputs }) => inputs.dosage_kg_m3;
  const x = buildDosageAxis(
    Math.max(2 * getDosage(response), ...response.nearest_tests.map((test) => getDosage(test) + 1)),
  );
  const visibleSweep = fullSweep.filter(
    (_, index) => !index || getDosage(fullSweep[index - 1]) < x.max,
  );
  const suggestedMax = Math.max(...CLASS_STAGES.map(({ name }) => visibleSweep.at(-1)[name].upper));
  const series = CLASS_STAGES.flatMap(({ name, symbol }, index) => {
    const colour = COLOURS[index];
    const tested = response.nearest_tests.filter((test) => name in test.measured);
    return [
      createPointSeries(
        index ? "" : "This mix",
        toCentralValues(pairWithDosage([response], name)),
        colour,
        {
          csvLabel: `${symbol} of this mix`,
          pointStyle: "rectRot",
          pointRadius: 6,
        },
      ),
      createPointSeries(
        `${symbol} tests`,
        tested.map((test) => [getDosage(test), test.measured[name]]),
        colour,
        HOLLOW,
      ),
      createLineSeries(symbol, toCentralValues(pairWithDosage(visibleSweep, name)), colour),
      ...createBandSeries("", pairWithDosage(visibleSweep, name), colour, `${symbol} 90% interval`),
    ];
  });
  const description =
    "Mean fR1 and fR3 against dosage, with 90% intervals and the nearest real tests.";
  return {
    key: "dosage",
    title: "Strength against dosage",
    chart: { x, y: { ...CMOD_AXES.y, suggestedMax }, description, series },
  };
}

function buildFibresPanel(fibres) {
  const series = fibres.map(({ name, response }, index) =>
    createLineSeries(name, toCentralValues(pairWithCmod(response)), COLOURS[index], DOTTED),
  );
  const rows = fibres.map(({ name, response }) => [
    renderUserText(name),
    ...CLASS_STAGES.map((stage) => renderEstimate(response[stage.name], formatMpa)),
    response.mc2010_class ?? "None",
  ]);
  return {
    key: "fibres",
    title: "Fibres side by side",
    wide: true,
    chart: {
      ...CMOD_AXES,
      description: "Each fibre's mean strengths; the table gives the values.",
      series,
    },
    body: renderTable(["<Fibre", "fR1|MPa", "fR3|MPa", "Class"], rows),
    caption:
      "The same concrete and dosage. A gap that is small beside the intervals does not separate two fibres.",
  };
}

function buildTestsPanel(tests) {
  const rows = tests.map(({ id, source, distance, inputs, measured }) => [
    id,
    source,
    formatFixed(inputs.fc_mpa, 0),
    ...["fibre_length_mm", "aspect_ratio", "hooks", "fibre_strength_mpa"].map((name) =>
      formatCompact(inputs[name]),
    ),
    formatFixed(inputs.dosage_kg_m3, 0),
    ...CLASS_STAGES.map(({ name }) => formatMpa(measured[name])),
    formatFixed(distance, 2),
  ]);
  const headings = [
    "<Series",
    "<Source",
    "Concrete|MPa",
    "Length|mm",
    "Aspect|ratio",
    "Hooks",
    "Wire|MPa",
  ];
  return {
    key: "tests",
    title: "Nearest real tests",
    wide: true,
    body: renderTable(
      [...headings, "Dosage|kg/m³", "fR1|MPa", "fR3|MPa", "Distance|st. dev."],
      rows,
    ),
  };
}

async function calculate({ compare = [], ...formMix }, { postRequest, state }) {
  const mix = addPlantTests(formMix, state);
  const comparisonMixes = compare.map((fibre) => ({
    ...omitFields(mix, FIBRE),
    ...omitFields(fibre, [NAME]),
  }));
  const [response, batch] = await Promise.all([
    postRequest(ROUTE, mix, { include: "explanation,nearest_tests,tensile_laws" }),
    predictBatch(postRequest, [...comparisonMixes, ...buildDosageSweep(mix)]),
  ]);
  validateBatch(batch, response.model, (index) =>
    index < comparisonMixes.length ? `compare.${index}.` : "",
  );
  const comparisons = compare.map(({ name }, index) => ({
    name: name ?? `Fibre ${index + 1}`,
    response: batch[index],
  }));
  // A comparison fibre gets notices only for diagnostics that the main mix does not have.
  const buildComparisonNotices = ({ name, response: comparison }) => {
    const diagnostics = comparison.diagnostics.filter(
      ({ message }) => !response.warnings.includes(message),
    );
    const in_domain = comparison.in_domain || (!response.in_domain && !diagnostics.length);
    return buildPredictionNotices({ ...comparison, diagnostics, in_domain }, `${name}: `);
  };
  const laws = response.tensile_laws;
  return {
    model: response.model,
    headline: `Estimated class ${response.mc2010_class ?? "none"}; fR1 ${formatMpa(response.fr1_mpa.value)} and fR3 ${formatMpa(response.fr3_mpa.value)} MPa`,
    notices: [
      ...summariseNotices([
        ...buildPredictionNotices(response),
        buildRequirementsNotice(response.minimum_requirements),
      ]),
      ...comparisons.flatMap(buildComparisonNotices),
    ],
    fieldDiagnostics: [
      ...listFieldDiagnostics(response),
      ...comparisons.flatMap((comparison, index) =>
        listFieldDiagnostics(comparison.response, `compare.${index}.`),
      ),
    ],
    panels: [
      buildSummary(response),
      buildCurvePanel(response),
      buildDosagePanel(response, batch.slice(comparisonMixes.length)),
      comparisons.length > 0 && buildFibresPanel([{ name: "This mix", response }, ...comparisons]),
      ...(laws
        ? buildLawPanels(
            [
              ["lower", laws.lower],
              ["central", laws.central],
            ],
            "From the lower ends of the estimated fR1k and fR3k, and from their central values.",
          )
        : []),
      buildClassesPanel(response, "Estimated classes and requirements"),
      buildEffectsPanel(response.explanation, { fr1_mpa: "fR1", fr3_mpa: "fR3" }),
      buildPlantTestsPanel(state),
      buildTestsPanel(response.nearest_tests),
      buildChecksPanel(response),
      buildAssumptionsPanel([
        `The model was given a mean cylinder strength of ${formatCompact(response.inputs.fc_mpa)} MPa and ` +
          `${formatCompact(response.inputs.dosage_kg_m3)} kg/m³ of fibre.`,
        `Characteristic values allow for a CoV of ${response.inputs.beam_cov} between beams.`,
        ...listAssumptions(response),
        ...comparisons.flatMap(({ name, response: comparison }) =>
          listAssumptions(comparison).map((text) => `${name}: ${text}`),
        ),
        ...response.notes,
      ]),
    ],
  };
}

export default {
  id: "mix",
  tabLabel: "Predict a mix",
  route: ROUTE,
  title: "Residual strength of a steel-fibre mix",
  subtitle: "What notched beams of this mix are likely to show, before you cast them.",
  getSchemaPath: (name) => name.replace(/^compare\.\d+\./, ""),
  sections: [
    { title: "Mix", fields: MIX },
    VARIABILITY,
    LAW_FACTORS,
    PLANT_TESTS,
    {
      title: "Other fibres to compare",
      discardExample: true,
      collapsed: true,
      list: { name: "compare", item: "Fibre", maxItems: COLOURS.length - 1 },
      fields: [NAME, ...FIBRE],
    },
  ],
  example: flattenPaths({ ...EXAMPLE_MIX, compare: EXAMPLE_FIBRES.slice(1) }),
  calculate,
};
