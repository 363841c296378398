// The series view: the class of tested beams and, with their mix, the dosage for a target.

import { RequestError } from "../core/api.js";
import { createElement } from "../core/dom.js";
import { flattenPaths } from "../core/link.js";
import {
  formatCompact,
  formatConfidence,
  formatFixed,
  formatMpa,
  formatProbability,
  formatRoundedDown,
} from "../core/numbers.js";
import { formatMessage, getFieldLabel } from "../core/text.js";
import { CONFIDENCE, omitFields, pickFields } from "../form/definitions.js";
import { MAPPING_STYLESHEET } from "../mapping/mapping-editor.js";
import { COLOURS, createLineSeries, createPointSeries, DASHED, HOLLOW } from "../results/charts.js";
import {
  buildSummaryPanel,
  renderEstimate,
  renderTable,
  renderTile,
  renderUserText,
} from "../results/components.js";
import {
  buildDiagnosticNotices,
  buildNotice,
  buildPredictionNotices,
  listAssumptions,
  listFieldDiagnostics,
  sortBySeverity,
} from "../results/notices.js";
import { buildAssumptionsPanel, buildChecksPanel } from "../results/prediction-panels.js";
import { compactCurve, SERIES_ROUTE } from "./beam-files.js";
import { BeamFilesField, PastedBeamsField, readPastedBeams } from "./beams.js";
import { buildClassesPanel, buildRequirementsNotice } from "./classes.js";
import {
  EXAMPLE_MIX,
  FIBRE,
  LAW_FACTORS,
  MIX,
  PLANT_TESTS,
  STRENGTH,
  TARGET_CLASS,
  TARGET_STRENGTHS,
} from "./fields.js";
import { buildCurvePanels } from "./load-curves.js";
import { addPlantTests, buildPlantTestsPanel } from "./plant-store.js";
import { buildOptionNotices, describeGrid } from "./target.js";
import { buildLawPanels } from "./tensile-laws.js";

const EXAMPLE_BEAMS =
  "fr1_mpa\tfr3_mpa\n5.1\t4.9\n6.3\t6.0\n4.6\t4.1\n5.8\t5.9\n6.9\t6.6\n5.3\t5.0";
const CLASS_STAGES = ["fr1_mpa", "fr3_mpa"];
const SIZES = ["width_mm", "hsp_mm", "span_mm"];

function describeTarget(request) {
  const hasStrengths = TARGET_STRENGTHS.some(({ name }) => request[name]);
  return hasStrengths ? "the target" : `class ${request.target_class}`;
}

function buildTargetNotice({ target_met, target_checks }, target) {
  const lines = target_checks.map(({ name, label, minimum, value, met }) => {
    const unit = name === "ratio" ? "" : " MPa";
    const comparison = `is ${formatRoundedDown(value)}${unit} and ${met ? "reaches" : "is below"}`;
    return formatMessage(
      `${label} ${met === null ? "is undetermined, and must reach" : comparison} ${minimum}${unit}`,
    );
  });
  if (target_met === null)
    return { severity: "warning", title: `These beams cannot show ${target}`, lines };
  return target_met
    ? { severity: "success", title: `The series reaches ${target}`, lines }
    : { severity: "error", title: `The series misses ${target}`, lines };
}

function buildSummary(response, target) {
  const renderStrengthTile = (name, label, stage) =>
    renderTile({
      name,
      label,
      value: formatRoundedDown(response[name]),
      unit: "MPa",
      detail: `Mean ${formatMpa(response.strengths[stage]?.mean_mpa)}`,
    });
  const [option] = response.dosage?.options ?? [];
  return buildSummaryPanel(
    [
      renderTile({
        name: "mc2010_class",
        label: "Class by test",
        value: response.mc2010_class ?? "None",
        detail: "Model Code 2010",
        isPrimary: true,
      }),
      renderStrengthTile("fr1k_mpa", "Characteristic fR1k", "fr1_mpa"),
      renderStrengthTile("fr3k_mpa", "Characteristic fR3k", "fr3_mpa"),
      renderTile({
        name: "ratio",
        label: "fR3k/fR1k",
        value: formatRoundedDown(response.ratio),
        detail: response.diagnostics.some(({ code }) => code === "letter_limited_by_means")
          ? "The means set the letter"
          : "Sets the letter",
      }),
      option?.prediction &&
        renderTile({
          name: "dosage_kg_m3",
          label: `Dosage for ${target}`,
          value: option.dosage_kg_m3,
          unit: "kg/m³",
          detail: `At ${formatConfidence(response.dosage)} confidence. The beams had ${formatCompact(response.expected.inputs.dosage_kg_m3)}\u00a0kg/m³`,
        }),
    ],
    formatMessage(response.basis),
  );
}

function buildBeamsPanel({ beams, strengths }) {
  const lastX = beams.length + 0.5;
  const series = CLASS_STAGES.filter((name) => name in strengths).flatMap((name, index) => {
    const tested = beams
      .map((beam, index) => [index + 1, beam[name]])
      .filter(([, value]) => value !== undefined);
    const level = strengths[name].characteristic_mpa;
    return [
      createPointSeries(getFieldLabel(name), tested, COLOURS[index], index ? HOLLOW : {}),
      level !== null &&
        createLineSeries(
          `${getFieldLabel(name)}k`,
          [
            [0.5, level],
            [lastX, level],
          ],
          COLOURS[index],
          DASHED,
        ),
    ];
  });
  const x = { title: "Beam", min: 0, max: beams.length + 1, step: 1 };
  const description = "Each beam's fR1 and fR3, and the characteristic values.";
  return {
    key: "beams",
    title: "The beams",
    chart: { x, y: { title: "Strength (MPa)", grace: "5%" }, description, series },
  };
}

function buildStatisticsPanel({ strengths }) {
  const buildRow = (label, key, format) => [
    label,
    ...Object.values(strengths).map((stage) => format(stage[key])),
  ];
  const formatCov = (value) => formatFixed(value, 3);
  const rows = [
    buildRow("Beams", "n", String),
    buildRow("Mean, MPa", "mean_mpa", formatMpa),
    buildRow("Standard deviation, MPa", "sd_mpa", formatMpa),
    buildRow("CoV of the beams", "cov", formatCov),
    buildRow("CoV used", "cov_used", formatCov),
    buildRow("Factor kn", "kn", (value) => formatFixed(value, 2)),
    buildRow("5% value, normal, MPa", "normal_mpa", formatRoundedDown),
    buildRow("5% value, lognormal, MPa", "lognormal_mpa", formatRoundedDown),
    buildRow("Characteristic, MPa", "characteristic_mpa", (value) =>
      createElement("strong", formatRoundedDown(value)),
    ),
  ];
  const body = renderTable(["<", ...Object.keys(strengths).map(getFieldLabel)], rows);
  return { key: "statistics", title: "Statistics, EN 1990 Annex D", body };
}

function buildModelPanel(response, request, createLink) {
  const { expected, plant_test, strengths, dosage } = response;
  const [option] = dosage?.options ?? [];
  const prediction = option?.prediction;

  const tested = formatCompact(expected.inputs.dosage_kg_m3);
  const rows = [
    [
      "Expected before these beams",
      tested,
      ...CLASS_STAGES.map((name) => renderEstimate(expected[name], formatMpa)),
    ],
    ["These beams", tested, ...CLASS_STAGES.map((name) => formatMpa(strengths[name]?.mean_mpa))],
    option?.even_odds_dosage_kg_m3 && [
      "Even odds of the target",
      option.even_odds_dosage_kg_m3,
      "",
      "",
    ],
    prediction && [
      `${formatProbability(option.probability)} probability of the target`,
      createElement("strong", option.dosage_kg_m3),
      ...CLASS_STAGES.map((name) => renderEstimate(prediction[name], formatMpa)),
    ],
  ];
  const search = prediction &&
    plant_test && {
      ...pickFields(request.mix, [STRENGTH]),
      ...pickFields(request, [TARGET_CLASS, ...TARGET_STRENGTHS, CONFIDENCE, "law_factors"]),
      fibres: [{ name: "As tested", ...pickFields(request.mix, FIBRE) }],
      plant_tests: [pickFields(plant_test, PLANT_TESTS.fields)],
    };
  const dosageLink =
    search &&
    createElement(
      "p.screen-only",
      createElement(
        "a",
        { href: createLink("dosage", search) },
        "Try other fibres with what these beams show",
      ),
    );
  return {
    key: "model",
    title: "What the beams say about this plant",
    body: [renderTable(["<", "Dosage|kg/m³", "Mean fR1|MPa", "Mean fR3|MPa"], rows), dosageLink],
  };
}

function describeSizes(beam) {
  const symbols = { width_mm: "b", hsp_mm: "hsp", span_mm: "l" };
  const sizes = SIZES.filter((name) => beam[name]).map((name) => `${symbols[name]} ${beam[name]}`);
  return sizes.length > 0 && createElement("small", `${sizes.join(", ")} mm`);
}

function buildStrengthsPanel({ beams, strengths }, inputs, sources) {
  const names = Object.keys(strengths);
  const hasFiles = sources.some((source) => !source.isPasted);
  const rows = beams.map((beam, index) => [
    index + 1,
    [
      renderUserText(beam.name),
      hasFiles && createElement("small", renderUserText(sources[index].name)),
      describeSizes(inputs[index]),
    ],
    ...names.map((name) => formatMpa(beam[name])),
  ]);
  const headings = ["<Beam", "<Name", ...names.map((name) => `${getFieldLabel(name)}|MPa`)];
  return {
    key: "strengths",
    title: "Strengths as read, EN 14651",
    body: renderTable(headings, rows),
    csvRows: [
      ["beam", ...names],
      ...beams.map((beam) => [beam.name, ...names.map((n) => beam[n])]),
    ],
  };
}

/** Resolves to the entries of the pasted cells and of the files, which must be of one mix. */
async function readEntries({ beams, files: { entries: files } }, postRequest) {
  const entries = beams ? [await readPastedBeams(beams, postRequest), ...files] : files;
  if (!entries.length)
    throw new RequestError([{ field: "beams", msg: "paste the beams' results, or add files." }]);
  const mixNames = new Set(entries.flatMap(({ mixName }) => mixName?.toLowerCase() ?? []));
  if (mixNames.size > 1) {
    const msg = `they are of different mixes (${[...mixNames].join(", ")}); assess one at a time`;
    throw new RequestError([{ field: "files", msg }]);
  }
  return entries;
}

/** Rethrows `error` with each detail about one beam assigned to the input that holds it. */
function rethrowBeamErrors(error, sources) {
  if (!(error instanceof RequestError)) throw error;
  const relocate = ({ loc: [list, index, name], field, msg }) => {
    if (list !== "beams" || index === undefined) return { field, msg };
    if (SIZES.includes(name)) return { field: name, msg };
    return { field: sources[index].isPasted ? "beams" : "files", msg: `beam ${index + 1}: ${msg}` };
  };
  throw new RequestError(error.details.map(relocate));
}

function listCurves(entries, response) {
  let offset = 0;
  const stored = entries.flatMap(({ beams, curves }) => {
    const start = offset;
    offset += beams.length;
    return curves.map((curve) => ({ ...curve, beamIndex: start + curve.beamIndex }));
  });
  return [...response.curves.map(compactCurve), ...stored];
}

/** Returns the messages of reading that have `severity`, each after the name of its file. */
const listReadingMessages = (entries, severity) =>
  entries.flatMap(({ name, isPasted, diagnostics }) =>
    diagnostics
      .filter((diagnostic) => diagnostic.severity === severity)
      .map(({ message }) => (isPasted ? message : `${name}: ${message}`)),
  );

function listNotices(response, entries, target, rejectedNames) {
  const { reason, strengths, expected, dosage, diagnostics } = response;
  const [option] = dosage?.options ?? [];
  const isReported = (note) => diagnostics.some(({ message }) => message === note);
  const stageNotes = Object.entries(strengths)
    .filter(([name, { note }]) => note && CLASS_STAGES.includes(name) && !isReported(note))
    .map(([name, { note }]) => `${name}: ${note}`);
  const hasError = Object.values(strengths).some(({ note }) => isReported(note));
  const classLines = hasError
    ? []
    : [...new Set([reason, ...stageNotes])].map((line) => line && formatMessage(line));
  return sortBySeverity([
    reason && { severity: "error", title: "These beams have no class", lines: classLines },
    response.target_checks && buildTargetNotice(response, target),
    buildRequirementsNotice(response.minimum_requirements),
    buildNotice("error", "These files were not read, and are not in the series", rejectedNames),
    buildNotice(
      "warning",
      "Check how the beams were read",
      listReadingMessages(entries, "warning"),
    ),
    ...buildDiagnosticNotices(response),
    ...(expected ? buildPredictionNotices(expected, "Model's estimate: ") : []),
    ...(option ? buildOptionNotices(option, "Dosage: ") : []),
  ]);
}

function listSeriesAssumptions(response, entries) {
  const { expected, dosage } = response;
  const [option] = dosage?.options ?? [];
  return [
    ...listReadingMessages(entries, "info"),
    ...listAssumptions(response),
    ...(expected
      ? [
          "The class is based on the beams alone. The model gives the comparison and the dosage.",
          ...listAssumptions(option ?? expected),
        ]
      : []),
    ...(option ? [...dosage.notes, describeGrid(dosage)] : []),
  ];
}

async function calculate(request, { postRequest, createLink, state }) {
  const entries = await readEntries(request, postRequest);
  const sources = entries.flatMap((entry) => entry.beams.map(() => entry));
  const sizes = pickFields(request, SIZES);
  const beams = entries.flatMap((entry) => entry.beams.map((beam) => ({ ...sizes, ...beam })));
  const fields = { ...omitFields(request, ["files", ...SIZES]), beams };
  const response = await postRequest(
    SERIES_ROUTE,
    request.mix ? addPlantTests(fields, state) : fields,
  ).catch((error) => rethrowBeamErrors(error, sources));
  const { expected, dosage, tensile_laws } = response;
  const target = describeTarget(request);
  const labels = beams.map(({ name }, index) => `Beam ${index + 1}${name ? `: ${name}` : ""}`);
  return {
    model: expected?.model,
    headline: `Class ${response.mc2010_class ?? "none"}; fR1k ${formatRoundedDown(response.fr1k_mpa)} and fR3k ${formatRoundedDown(response.fr3k_mpa)} MPa`,
    notices: listNotices(response, entries, target, request.files.rejectedNames),
    fieldDiagnostics: expected ? listFieldDiagnostics(expected, "mix.") : [],
    panels: [
      buildSummary(response, target),
      buildBeamsPanel(response),
      buildStatisticsPanel(response),
      buildStrengthsPanel(response, beams, sources),
      buildClassesPanel(response, "Classes and requirements, by test"),
      ...buildCurvePanels(listCurves(entries, response), labels),
      expected && buildModelPanel(response, request, createLink),
      ...(tensile_laws
        ? buildLawPanels([["", tensile_laws]], "From the tested characteristic strengths.")
        : []),
      expected &&
        buildChecksPanel(
          dosage?.options[0]?.prediction ?? expected,
          "Physical checks of the estimate",
        ),
      expected && buildPlantTestsPanel(state),
      buildAssumptionsPanel(listSeriesAssumptions(response, entries), true),
    ],
  };
}

const DISTRIBUTIONS = [
  ["lower", "Lower of both"],
  ["normal", "Normal"],
  ["lognormal", "Lognormal"],
];
const prefixWithMix = (field) =>
  field.alternatives
    ? { ...field, alternatives: field.alternatives.map(prefixWithMix) }
    : `mix.${field}`;

export default {
  id: "series",
  tabLabel: "Judge a series",
  stylesheets: [import.meta.resolve("./series.css"), MAPPING_STYLESHEET],
  isCodeCalculation: true,
  getSharedName: (name) => name.replace(/^mix\./, ""),
  getSchemaPath: (name) => (SIZES.includes(name) ? `beams.0.${name}` : name),
  route: SERIES_ROUTE,
  title: "Class of a tested series",
  subtitle: "Characteristic values from your beams, and the dosage that the next trial needs.",
  sections: [
    {
      title: "Beams",
      fields: [
        {
          name: "beams",
          FieldClass: PastedBeamsField,
          label: "Test results",
          hint: "Paste cells with their header and units: strengths (fR1, fR3), loads (F1, F3) or a record (CMOD, load)",
        },
        {
          name: "files",
          FieldClass: BeamFilesField,
          label: "Files",
          hint: "Each file adds its beams to the series",
        },
        {
          name: "distribution",
          label: "Distribution",
          hint: "Of the 5% value",
          options: DISTRIBUTIONS,
        },
        "known_cov",
      ],
    },
    {
      title: "Beam sizes",
      description: "For loads and records that do not state their own. Default: 150, 125, 500 mm.",
      collapsed: true,
      fields: SIZES,
    },
    { title: "Target", discardExample: true, fields: [TARGET_CLASS] },
    { title: "Target strengths", collapsed: true, fields: TARGET_STRENGTHS },
    {
      title: "The mix, for a dosage",
      optional: true,
      discardExample: true,
      fields: [...MIX.map(prefixWithMix), CONFIDENCE],
    },
    LAW_FACTORS,
  ],
  example: flattenPaths({
    beams: EXAMPLE_BEAMS,
    mix: EXAMPLE_MIX,
    target_class: "4b",
  }),
  calculate,
};
