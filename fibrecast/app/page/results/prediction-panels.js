// Panels common to all predictions: input effects, physical checks and assumptions.

import { formatSigned } from "../core/numbers.js";
import { capitalise, getFieldLabel } from "../core/text.js";
import { renderBadge, renderList, renderTable } from "./components.js";

/** `outputs` is {field: heading}. */
export function buildEffectsPanel(explanation, outputs) {
  const rows = explanation.map(({ input, change, effect_pct }) => [
    capitalise(getFieldLabel(input)),
    change,
    ...Object.keys(outputs).map((name) => `${formatSigned(effect_pct[name], 1)}%`),
  ]);
  return {
    key: "effects",
    title: "What moves the estimate",
    body: renderTable(["<Input", "Change", ...Object.values(outputs)], rows),
    caption: "Each input is changed alone.",
  };
}

export function buildChecksPanel({ checks, in_domain }, title = "Physical checks") {
  const rows = [
    ...checks.map(({ detail, passed }) => [detail, renderBadge(passed)]),
    ["The inputs lie among the tests that the model learned from.", renderBadge(in_domain)],
  ];
  return { key: "checks", title, body: renderTable(["<Check", "Result"], rows) };
}

export const buildAssumptionsPanel = (lines, wide) => ({
  key: "assumptions",
  title: "Assumptions and notes",
  wide,
  body: renderList([...new Set(lines)]),
});
