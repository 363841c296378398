// The dosage view: the minimum dosage of each candidate fibre that meets a target.

import { createElement } from "../core/dom.js";
import { flattenPaths } from "../core/link.js";
import {
  formatCompact,
  formatConfidence,
  formatFixed,
  formatProbability,
  formatRoundedDown,
} from "../core/numbers.js";
import { CONFIDENCE, omitFields } from "../form/definitions.js";
import { createLineSeries, createPointSeries, DASHED, GREY, getColour } from "../results/charts.js";
import {
  buildSummaryPanel,
  renderTable,
  renderTile,
  renderUserText,
} from "../results/components.js";
import { listAssumptions, listFieldDiagnostics, summariseNotices } from "../results/notices.js";
import { buildAssumptionsPanel, buildChecksPanel } from "../results/prediction-panels.js";
import {
  EXAMPLE_FIBRES,
  FIBRE,
  LAW_FACTORS,
  NAME,
  PLANT_TESTS,
  STRENGTH,
  TARGET_CLASS,
  TARGET_STRENGTHS,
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
import { buildOptionNotices, describeGrid } from "./target.js";
import { buildLawPanels } from "./tensile-laws.js";
import { buildTrialPlanPanel, formatTrialDosages } from "./trial-plan.js";

const ROUTE = "sfrc/dosage";
const TARGET = [TARGET_CLASS, CONFIDENCE];
const RANK_BY = {
  name: "rank_by",
  label: "Rank fibres by",
  options: [
    ["steel", "Steel used"],
    ["price", "Price"],
  ],
};
const PRICE = { name: "price_per_kg", hint: "Any currency" };

/** Returns `fibres` with unique names, so that tables and charts can tell them apart. */
function assignUniqueNames(fibres) {
  const names = fibres.map(({ name }, index) => name ?? `Fibre ${index + 1}`);
  const repeated = new Set(names).size < names.length;
  return fibres.map((fibre, index) => ({
    ...fibre,
    name: repeated ? `${index + 1}. ${names[index]}` : names[index],
  }));
}

const formatDosage = (dosage) => ({ value: dosage ?? "None", unit: dosage && "kg/m³" });

function buildSummary(response, rankBy) {
  const [best] = response.options;
  const leadsWithTrials = !response.has_plant_tests && best.trial_mixes.length > 0;
  const probability = best.dosage_kg_m3 !== null && formatProbability(best.probability);
  const byPrice = rankBy === "price";
  const minProbability = byPrice ? best.min_cost_probability : best.min_steel_probability;
  return buildSummaryPanel(
    [
      leadsWithTrials &&
        renderTile({
          name: "trial_mixes",
          label: "Trial mixes to cast",
          ...formatDosage(formatTrialDosages(best.trial_mixes)),
          detail: `${best.trial_mixes.map((trial) => formatProbability(trial.probability)).join(", ")} probability of the target`,
          isPrimary: true,
        }),
      renderTile({
        name: "dosage_kg_m3",
        label: response.has_plant_tests
          ? "Dosage, given the plant's tests"
          : "Dosage that needs no trial",
        ...formatDosage(best.dosage_kg_m3),
        detail: probability
          ? `${probability} probability of the target`
          : `None at ${formatConfidence(response)} confidence`,
        isPrimary: !leadsWithTrials,
      }),
      !leadsWithTrials &&
        best.even_odds_dosage_kg_m3 !== null &&
        renderTile({
          name: "even_odds_dosage_kg_m3",
          label: "Dosage at even odds",
          ...formatDosage(best.even_odds_dosage_kg_m3),
          detail: "As likely to fail as to pass",
        }),
      minProbability > 0 &&
        renderTile({
          name: "fibre",
          label: "Fibre",
          value: renderUserText(best.name),
          detail:
            response.options.length > 1 &&
            `${formatProbability(minProbability)} probability of the ${byPrice ? "lowest cost" : "least steel"}`,
        }),
    ],
    `Target: ${response.target}. A code class requires beam tests.`,
  );
}

function buildOptionsPanel(offers, response, createLink) {
  const hasPrices = offers.some((offer) => offer.price_per_m3 !== null);
  const getClass = ({ prediction }) => prediction?.mc2010_class ?? "–";
  const renderMixLink = ({ name, mix, dosage_kg_m3 }) => {
    const href = createLink("mix", { ...mix, dosage_kg_m3 });
    const label = `Open the mix with ${name}`;
    return dosage_kg_m3 && createElement("a.screen-only", { href, "aria-label": label }, "Open");
  };
  const columns = [
    ["<Fibre", (offer) => renderUserText(offer.name)],
    offers.length > 1 && [
      "Least steel|probability",
      (offer) => formatProbability(offer.min_steel_probability),
    ],
    offers[0].min_cost_probability !== null &&
      offers.length > 1 && [
        "Lowest cost|probability",
        (offer) => formatProbability(offer.min_cost_probability),
      ],
    offers.length > 1 && ["Rank", (offer) => offer.rank ?? "–"],
    ["Even odds|kg/m³", (offer) => formatFixed(offer.even_odds_dosage_kg_m3, 0)],
    [
      `At ${formatConfidence(response)}|kg/m³`,
      (offer) => createElement("strong", offer.dosage_kg_m3 ?? "None"),
    ],
    ["Strengths|probability", (offer) => formatProbability(offer.probability)],
    offers.some((offer) => offer.letter_probability !== null) && [
      "Letter|probability",
      (offer) => formatProbability(offer.letter_probability),
    ],
    hasPrices && [
      "Price|per m³",
      ({ price_per_m3: price }) => (price < 1 ? formatCompact(price) : formatFixed(price, 2)),
    ],
    ["fR1k|MPa", (offer) => formatRoundedDown(offer.prediction?.fr1k_mpa.value)],
    ["fR3k|MPa", (offer) => formatRoundedDown(offer.prediction?.fr3k_mpa.value)],
    ["Class", getClass],
    ["", renderMixLink],
  ].filter(Boolean);
  return {
    key: "options",
    title: "Fibres side by side",
    wide: true,
    body: renderTable(
      columns.map(([heading]) => heading),
      offers.map((offer) => columns.map(([, renderCell]) => renderCell(offer))),
    ),
    caption: `Strengths and class are the central estimates at the ${formatConfidence(response)} dosage.`,
  };
}

function buildStrengthPanel(offers, response, stage) {
  const { targets } = response;
  const isMean = `fr${stage}_mpa` in targets && !(`fr${stage}k_mpa` in targets);
  const [symbol, output] = isMean
    ? [`mean fR${stage}`, `fr${stage}_mpa`]
    : [`fR${stage}k`, `fr${stage}k_mpa`];
  const series = offers.flatMap(({ name, swept, prediction, colour }) => [
    createLineSeries(name, toCentralValues(pairWithDosage(swept, output)), colour),
    prediction &&
      createPointSeries("", toCentralValues(pairWithDosage([prediction], output)), colour),
  ]);
  const level = [0, response.grid.to_kg_m3].map((dosage) => [dosage, targets[output]]);
  return {
    key: `stage-${stage}`,
    title: `Estimated ${symbol} against dosage`,
    chart: {
      description: `Each fibre's estimated ${symbol} against dosage, and the target.`,
      x: buildDosageAxis(response.grid.to_kg_m3),
      y: { title: "Central estimate (MPa)" },
      series: [...series, output in targets && createLineSeries("Target", level, GREY, DASHED)],
    },
    caption: "Dots are the dosages found, with their margin for the model's error.",
  };
}

function formatHeadline({ has_plant_tests, options: [best] }) {
  if (!has_plant_tests && best.trial_mixes.length > 0) {
    return `Cast ${formatTrialDosages(best.trial_mixes)} kg/m³ of ${best.name}`;
  }
  return best.prediction
    ? `${best.dosage_kg_m3} kg/m³ of ${best.name}`
    : "No fibre reaches the target";
}

async function calculate(formRequest, context) {
  const { postRequest, createLink, state } = context;
  const fibres = assignUniqueNames(formRequest.fibres);
  const request = addPlantTests({ ...formRequest, fibres }, state);
  const concrete = omitFields(formRequest, [...TARGET, ...TARGET_STRENGTHS, RANK_BY, "fibres"]);
  const mixes = fibres.map((fibre) => ({ ...concrete, ...omitFields(fibre, [NAME, PRICE]) }));
  const [response, batch] = await Promise.all([
    postRequest(ROUTE, request),
    predictBatch(
      postRequest,
      mixes.flatMap((mix) => buildDosageSweep(addPlantTests(mix, state))),
    ),
  ]);
  validateBatch(batch, response.model);
  const sweepLength = batch.length / mixes.length;
  const offers = response.options.map((option) => {
    const index = option.fibre_index;
    const swept = batch.slice(index * sweepLength, (index + 1) * sweepLength);
    return { ...option, swept, mix: mixes[index], colour: getColour(index) };
  });
  const [best] = offers;
  const planPanel = buildTrialPlanPanel(offers, request, response, context);
  return {
    model: response.model,
    headline: formatHeadline(response),
    notices: summariseNotices(
      offers.flatMap((offer) => buildOptionNotices(offer, `${offer.name}: `)),
    ),
    // A shared field is marked only for the first fibre, which has a dosage if any has.
    fieldDiagnostics: [
      ...listFieldDiagnostics(best),
      ...offers.flatMap((offer) => listFieldDiagnostics(offer, `fibres.${offer.fibre_index}.`)),
    ],
    panels: [
      buildSummary(response, request.rank_by),
      !response.has_plant_tests && planPanel,
      buildOptionsPanel(offers, response, createLink),
      response.has_plant_tests && planPanel,
      buildStrengthPanel(offers, response, 1),
      buildStrengthPanel(offers, response, 3),
      "fr4_mpa" in response.targets && buildStrengthPanel(offers, response, 4),
      buildPlantTestsPanel(state),
      ...(response.tensile_laws
        ? buildLawPanels(
            [["", response.tensile_laws]],
            "From the target's strengths, which beam tests must confirm.",
          )
        : []),
      best.prediction && buildChecksPanel(best.prediction, "Physical checks of the first fibre"),
      buildAssumptionsPanel(
        [
          ...response.notes,
          describeGrid(response),
          `The model was given a mean cylinder strength of ${formatCompact(batch[0].inputs.fc_mpa)} MPa, and ` +
            `characteristic values allow for a CoV of ${batch[0].inputs.beam_cov} between beams.`,
          ...offers.flatMap((offer) =>
            listAssumptions(offer).map((text) => `${offer.name}: ${text}`),
          ),
        ],
        !best.prediction,
      ),
    ],
  };
}

export default {
  id: "dosage",
  tabLabel: "Find a dosage",
  stylesheets: [import.meta.resolve("./dosage.css")],
  getSharedName: (name) => name.replace(/^fibres\.0\./, ""),
  route: ROUTE,
  title: "Fibre dosage for a class",
  subtitle: "Which trial mixes to cast, and how much of each fibre reaches the specification.",
  sections: [
    { title: "Concrete and target", fields: [STRENGTH, ...TARGET, RANK_BY] },
    {
      title: "Strengths to reach, with or without a class",
      collapsed: true,
      fields: TARGET_STRENGTHS,
    },
    {
      title: "Fibres on offer",
      discardExample: true,
      list: { name: "fibres", item: "Fibre", minItems: 1 },
      fields: [NAME, ...FIBRE, PRICE],
    },
    VARIABILITY,
    LAW_FACTORS,
    PLANT_TESTS,
  ],
  example: flattenPaths({ fck_mpa: 50, target_class: "4c", fibres: EXAMPLE_FIBRES }),
  calculate,
};
