// Field definitions that both materials use.

export const CONFIDENCE = {
  name: "confidence",
  label: "Confidence",
  hint: "One-sided",
  options: [50, 75, 80, 90, 95, 99].map((percent) => [String(percent / 100), `${percent}%`]),
};

/** Returns the names that a field can have: its own, or each of its `alternatives`. */
export const listAlternatives = (definition) =>
  definition.alternatives ?? [definition.name ?? definition];

function filterFields(request, definitions, isIncluded) {
  const names = definitions.flatMap(listAlternatives);
  return Object.fromEntries(
    Object.entries(request).filter(([name]) => names.includes(name) === isIncluded),
  );
}

/** Return copies of `request` with only, or without, the fields in `definitions`. */
export const pickFields = (request, definitions) => filterFields(request, definitions, true);
export const omitFields = (request, definitions) => filterFields(request, definitions, false);
