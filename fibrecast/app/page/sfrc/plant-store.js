// The plant's own tests that every steel-fibre view uses: a loaded log, and trial results.
//
// `state` is the steel-fibre shared state. A source is "log" or "trials".

import { createElement } from "../core/dom.js";
import { formatCompact, formatCount, formatMpa } from "../core/numbers.js";
import { formatMessage } from "../core/text.js";
import { renderTable } from "../results/components.js";
import { renderNotice } from "../results/notices.js";

const SOURCE_TITLES = { log: "Plant log in use", trials: "Trial results in use" };
// The diagnostics of a log that change what its tests mean for a prediction.
const PREDICTION_CODES = new Set([
  "strength_dropped",
  "mix_untested_since_drop",
  "mix_not_described",
]);
const MAX_BANNER_LINES = 5;

const getStateKey = (source) => `plant-${source}`;

/** Keeps what later requests need of `response`, which is that of POST /sfrc/plant. */
export function storePlantTests(state, source, name, response) {
  const { plant_tests, n_beams, first_date, last_date, diagnostics } = response;
  const warnings = diagnostics
    .filter(({ code }) => PREDICTION_CODES.has(code))
    .map(({ message }) => message);
  state.set(getStateKey(source), { name, plant_tests, n_beams, first_date, last_date, warnings });
}

export const removePlantTests = (state, source) => state.delete(getStateKey(source));

/** Returns the stored record of `source`, if there is one. */
export const getPlantSource = (state, source) => state.get(getStateKey(source));

export const listPlantTests = (state) =>
  Object.keys(SOURCE_TITLES).flatMap((source) => getPlantSource(state, source)?.plant_tests ?? []);

/** Returns `request` with the stored tests after any that it already has. */
export function addPlantTests(request, state) {
  const tests = listPlantTests(state);
  return tests.length
    ? { ...request, plant_tests: [...(request.plant_tests ?? []), ...tests] }
    : request;
}

function renderSourceNotice(source, { state, refresh, isBrief }) {
  const record = getPlantSource(state, source);
  if (!record) return null;
  const { name, plant_tests, n_beams, first_date, last_date } = record;
  const warnings = isBrief ? [] : record.warnings;
  const onclick = () => {
    removePlantTests(state, source);
    refresh();
  };
  const omittedCount = warnings.length - MAX_BANNER_LINES;
  const dates = first_date === last_date ? first_date : `${first_date} to ${last_date}`;
  return renderNotice({
    severity: warnings.length ? "warning" : "info",
    title: SOURCE_TITLES[source],
    lines: [
      `${name}: ${formatCount(n_beams, "beam")}, ${dates}. Predictions use ` +
        `${formatCount(plant_tests.length, "mix", "mixes")}; a link does not carry them.`,
      ...warnings.slice(0, MAX_BANNER_LINES).map(formatMessage),
      ...(omittedCount > 0 ? [`${formatCount(omittedCount, "more warning")} on the log.`] : []),
    ],
    action: createElement("button.screen-only", { type: "button", onclick }, "Stop using"),
  });
}

/**
 * Returns a notice for each source in use. `context` is {state, refresh, isBrief}: `refresh` is
 * called after a source is removed, and `isBrief` omits the warnings.
 */
export const renderPlantBanner = (context) =>
  Object.keys(SOURCE_TITLES).map((source) => renderSourceNotice(source, context));

/** Returns the panel that lists the stored tests, so that a printed note holds every input. */
export function buildPlantTestsPanel(state) {
  const inputNames = ["fc_mpa", "fibre_length_mm", "aspect_ratio", "hooks", "fibre_strength_mpa"];
  const rows = listPlantTests(state).map((test) => [
    ...[...inputNames, "dosage_kg_m3"].map((name) => formatCompact(test[name])),
    ...[test.fr1_mpa, test.fr3_mpa].map(formatMpa),
    ...[test.n_series, test.n_beams, test.beam_cov].map(formatCompact),
  ]);
  const headings = [
    ...["Concrete|MPa", "Length|mm", "Aspect|ratio", "Hooks", "Wire|MPa", "Dosage|kg/m³"],
    ...["fR1|MPa", "fR3|MPa", "Series", "Beams", "CoV"],
  ];
  return (
    rows.length > 0 && {
      key: "plant-tests",
      title: "The plant's tests in use",
      wide: true,
      body: renderTable(headings, rows),
    }
  );
}
