// Predictions over the tested range of dosage, for the charts of strength against dosage.

import { RequestError } from "../core/api.js";
import { getModelCard } from "../core/schema.js";
import { omitFields } from "../form/definitions.js";
import { DOSAGE } from "./fields.js";

const STEP_COUNT = 14;

export const buildDosageAxis = (maxDosage) => ({
  title: "Fibre dosage (kg/m³)",
  min: 0,
  max: 20 * Math.ceil(maxDosage / 20),
});

/** Returns `mix` at STEP_COUNT + 1 dosages, spaced more closely at the low end. */
export function buildDosageSweep(mix) {
  const [minDosage, maxDosage] = getModelCard("sfrc").input_ranges.dosage_kg_m3;
  return Array.from({ length: STEP_COUNT + 1 }, (_, step) => ({
    ...omitFields(mix, [DOSAGE]),
    dosage_kg_m3: minDosage + (maxDosage - minDosage) * (step / STEP_COUNT) ** 1.5,
  }));
}

export async function predictBatch(postRequest, items) {
  return (await postRequest("sfrc/residual-strength/batch", { items })).results;
}

/** Throws if an item of `results` is invalid, or comes from a version other than `model`. */
export function validateBatch(results, model, getFieldPrefix = () => "") {
  const details = results.flatMap(({ error = [] }, index) =>
    error.map(({ field, msg }) => ({ field: getFieldPrefix(index) + field, msg })),
  );
  if (details.length) throw new RequestError(details);
  if (results.some((result) => result.model.version !== model.version)) {
    throw new Error("The server changed its model during the calculation.");
  }
}

/** Returns the [dosage, estimate] pairs of `output`. */
export const pairWithDosage = (results, output) =>
  results.map((result) => [result.inputs.dosage_kg_m3, result[output]]);

export const toCentralValues = (pairs) => pairs.map(([x, estimate]) => [x, estimate.value]);
