// The trial plan of a dosage search.

import { sendRequest } from "../core/api.js";
import { createElement } from "../core/dom.js";
import { downloadResponse } from "../core/download.js";
import { formatProbability } from "../core/numbers.js";
import { renderTable, renderUserText } from "../results/components.js";
import { openTrialResults } from "./trial-results.js";

const STRENGTH_LABELS = { fc_mpa: "mean strength", fck_mpa: "fck", fc_cube_mpa: "cube strength" };
const TRIAL_HEADINGS = ["Low|kg/m³", "Middle|kg/m³", "High|kg/m³"];

export const formatTrialDosages = (trials) => trials.map((trial) => trial.dosage_kg_m3).join(", ");

async function downloadTrialLog(request, version) {
  const options = { body: JSON.stringify(request), query: { version, format: "xlsx" } };
  try {
    downloadResponse(await sendRequest("sfrc/dosage/trial-log", options));
  } catch (error) {
    alert(error.message);
  }
}

const renderTrial = (trial) =>
  trial
    ? [
        createElement("strong", trial.dosage_kg_m3),
        createElement("small", formatProbability(trial.probability)),
      ]
    : "–";

function describePlan({ mix }, { target }) {
  const [name, label] = Object.entries(STRENGTH_LABELS).find(([name]) => name in mix);
  const slenderness = mix.aspect_ratio
    ? `aspect ratio ${mix.aspect_ratio}`
    : `diameter ${mix.fibre_diameter_mm} mm`;
  return `Concrete of ${label} ${mix[name]} MPa. Fibre of ${mix.fibre_length_mm} mm, ${slenderness}. Target: ${target}.`;
}

function renderPlanRow(offer, response, { state, ensureOwnValues }) {
  const trials = offer.trial_mixes;
  const onclick = async () =>
    (await ensureOwnValues()) && openTrialResults(state, offer, describePlan(offer, response));
  const attributes = { type: "button", onclick, "aria-label": `Enter results for ${offer.name}` };
  return [
    renderUserText(offer.name),
    renderTrial(trials[0]),
    renderTrial(trials.length > 2 && trials[1]),
    renderTrial(trials.length > 1 && trials.at(-1)),
    createElement("button.screen-only", attributes, "Enter results"),
  ];
}

/** `offers` are the response's options, each with its `mix`; `request` is the search's. */
export function buildTrialPlanPanel(offers, request, response, context) {
  const planned = offers.filter((offer) => offer.trial_mixes.length > 0);
  const onclick = async () =>
    (await context.ensureOwnValues()) && downloadTrialLog(request, response.model.version);
  return (
    planned.length > 0 && {
      key: "trials",
      title: response.has_plant_tests ? "Further trial mixes" : "Trial plan",
      wide: true,
      body: [
        renderTable(
          ["<Fibre", ...TRIAL_HEADINGS, ""],
          planned.map((offer) => renderPlanRow(offer, response, context)),
        ),
        createElement(
          "button.screen-only.trial-log",
          { type: "button", onclick },
          "Download as a log to fill in",
        ),
      ],
      caption:
        "Cast six beams of each. Under each dosage is its probability of reaching the target strengths.",
    }
  );
}
