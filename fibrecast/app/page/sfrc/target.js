// Parts of a dosage response that the dosage and series views share.

import { buildPredictionNotices, listMessages } from "../results/notices.js";
import { buildRequirementsNotice } from "./classes.js";

/** Returns the notices for one fibre's option, or the reason that it has no dosage. */
export function buildOptionNotices(option, subject) {
  const { prediction, diagnostics } = option;
  if (!prediction) {
    const lines = ["error", "warning"].flatMap((severity) => listMessages(option, severity));
    const title = option.trial_mixes.length ? "No dosage without a trial" : "No dosage found";
    return [{ severity: "warning", title: subject + title, lines }];
  }
  return [
    ...buildPredictionNotices({ ...prediction, diagnostics }, subject),
    buildRequirementsNotice(prediction.minimum_requirements, subject),
  ];
}

export const describeGrid = ({ grid }) =>
  `Every ${grid.step_kg_m3} kg/m³ from ${grid.from_kg_m3} to ${grid.to_kg_m3} kg/m³ was tried.`;
