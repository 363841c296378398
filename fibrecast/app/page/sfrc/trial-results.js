// The form that takes the beams of a trial plan, and makes them the plant's tests.

import { listErrorLines, postJson } from "../core/api.js";
import { createElement, setChildren } from "../core/dom.js";
import { formatProbability } from "../core/numbers.js";
import { formatMessage } from "../core/text.js";
import { omitFields } from "../form/definitions.js";
import { renderHeading } from "../results/components.js";
import { buildDiagnosticNotices, renderNotice } from "../results/notices.js";
import { VARIABILITY } from "./fields.js";
import { storePlantTests } from "./plant-store.js";

// A list of {name, description, mix, trials}, in which a trial is {dosage_kg_m3, probability, text}.
const PLANS_KEY = "trial-plans";
// These concern a series' class, which this form does not use.
const CLASS_CODES = new Set(["letter_limited_by_means", "requirement_limited_by_means"]);

const hasResults = (trial) => Boolean(trial.text?.trim());

/** Stores the plan of `offer`, keeps every trial that already has results, and opens the form. */
export function openTrialResults(state, offer, description) {
  const mix = omitFields(offer.mix, [...VARIABILITY.fields, "plant_tests", "law_factors"]);
  const earlierPlans = (state.get(PLANS_KEY) ?? [])
    .map((plan) => ({ ...plan, trials: plan.trials.filter(hasResults) }))
    .filter((plan) => plan.trials.length > 0);
  const samePlan = earlierPlans.find((plan) => JSON.stringify(plan.mix) === JSON.stringify(mix));
  const castTrials = samePlan?.trials ?? [];
  const newTrials = offer.trial_mixes.filter(
    (trial) => !castTrials.some((cast) => cast.dosage_kg_m3 === trial.dosage_kg_m3),
  );
  const trials = structuredClone([...castTrials, ...newTrials]).sort(
    (a, b) => a.dosage_kg_m3 - b.dosage_kg_m3,
  );
  const otherPlans = earlierPlans.filter((plan) => plan !== samePlan);
  state.set(PLANS_KEY, [{ name: offer.name, description, mix, trials }, ...otherPlans]);
  location.hash = "#trials";
}

/** Returns the log rows of one trial mix, from pasted strengths, loads or records. */
async function readTrialBeams(plan, planIndex, { dosage_kg_m3, text }) {
  const label = `${plan.name} at ${dosage_kg_m3} kg/m³`;
  try {
    const { beams, diagnostics } = await postJson("sfrc/beams", new Blob([text]));
    const mix = { ...plan.mix, dosage_kg_m3 };
    const series = await postJson("sfrc/characterise", { beams, mix });
    const errors = series.diagnostics.filter(({ severity }) => severity === "error");
    if (errors.length) throw new Error(errors.map(({ message }) => message).join(" "));
    // The Swedish format is ISO 8601 in local time.
    const date = new Date().toLocaleDateString("sv");
    const fields = { ...mix, date, mix: `${planIndex + 1}. ${label}` };
    return {
      rows: series.beams.map((beam) => ({ ...beam, ...fields })),
      diagnostics: [...diagnostics, ...series.diagnostics]
        .filter(({ code }) => !CLASS_CODES.has(code))
        .map((diagnostic) => ({ ...diagnostic, message: `${label}: ${diagnostic.message}` })),
    };
  } catch (error) {
    throw new Error(`${label}: ${listErrorLines(error).map(formatMessage).join(" ")}`);
  }
}

/** Puts the pasted results in use, and returns the diagnostics from reading them. */
async function storeTrialResults(state, plans) {
  const tables = await Promise.all(
    plans.flatMap((plan, index) =>
      plan.trials.filter(hasResults).map((trial) => readTrialBeams(plan, index, trial)),
    ),
  );
  if (!tables.length) throw new Error("Paste the beams of at least one trial mix.");
  const response = await postJson("sfrc/plant", { beams: tables.flatMap(({ rows }) => rows) });
  const names = plans.filter((plan) => plan.trials.some(hasResults)).map((plan) => plan.name);
  storePlantTests(state, "trials", names.join(", "), response);
  return tables.flatMap(({ diagnostics }) => diagnostics);
}

function renderTrialFields(trial, index) {
  const note = createElement(
    "small",
    trial.probability !== null && `${formatProbability(trial.probability)} probability`,
  );
  const dosage = createElement("input", {
    type: "number",
    step: "any",
    required: true,
    value: trial.dosage_kg_m3,
    "aria-label": `Dosage of trial mix ${index + 1}`,
    oninput: () => {
      Object.assign(trial, { dosage_kg_m3: dosage.valueAsNumber, probability: null });
      setChildren(note);
    },
  });
  const beams = createElement(
    "textarea",
    {
      rows: 8,
      wrap: "off",
      spellcheck: "false",
      placeholder: "fr1_mpa\tfr3_mpa",
      "aria-label": `Beams of trial mix ${index + 1}`,
      oninput: () => Object.assign(trial, { text: beams.value }),
    },
    trial.text,
  );
  return createElement("div", createElement("p", dosage, " kg/m³", note), beams);
}

const renderPlan = ({ name, description, trials }) =>
  createElement(
    "section",
    createElement("h2", createElement("bdi", name)),
    createElement("p.caption", description),
    createElement("div.trial-fields", trials.map(renderTrialFields)),
  );

function renderTrialForm(state, plans) {
  const messages = createElement("div.notices", { role: "alert" });
  async function onsubmit(event) {
    event.preventDefault();
    try {
      const diagnostics = await storeTrialResults(state, plans);
      const notices = buildDiagnosticNotices({ diagnostics });
      const link = createElement("a", { href: "#dosage" }, "Continue to the dosage");
      if (notices.length) setChildren(messages, notices.map(renderNotice), link);
      else location.hash = "#dosage";
    } catch (error) {
      const title = "The results were not used";
      const lines = listErrorLines(error).map(formatMessage);
      setChildren(messages, renderNotice({ severity: "error", title, lines }));
    }
  }
  return createElement(
    "form.panel.plant-form",
    { onsubmit, oninput: () => state.set(PLANS_KEY, plans) },
    plans.map(renderPlan),
    createElement(
      "div.plant-actions",
      createElement(
        "p",
        "Paste each mix's beams with their header row, and correct its dosage if another was " +
          "batched. Leave a mix empty if it was not cast.",
      ),
      createElement("button.primary", "Confirm the dosage"),
    ),
    messages,
  );
}

function mountTrialResults(main, { state }) {
  const plans = state.get(PLANS_KEY);
  const action = createElement("a", { href: "#dosage" }, "Find a dosage");
  const lines = ["Search for a dosage, and choose “Enter results” beside the fibre that you cast."];
  const subtitle = "Your own beams narrow the model's margin for an unknown plant.";
  setChildren(
    main,
    renderHeading({ title: "Results of the trial mixes", subtitle }),
    plans
      ? renderTrialForm(state, plans)
      : renderNotice({ severity: "info", title: "There is no trial plan yet", lines, action }),
  );
  return () => {};
}

export default {
  id: "trials",
  tabLabel: "Trials",
  stylesheets: [import.meta.resolve("./plant.css")],
  mount: mountTrialResults,
};
