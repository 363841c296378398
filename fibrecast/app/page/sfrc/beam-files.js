// Files of beams, reduced to what a link can hold: each beam's values, and its thinned curve.
//
// An entry is {name, mixName, beams, curves, diagnostics}. A record becomes its loads FL and F1 to
// F4. A curve is {beamIndex, displacement, readings, points}; `readings` is "mm kN mm kN …".

import { postJson } from "../core/api.js";

export const BEAMS_ROUTE = "sfrc/beams";
export const SERIES_ROUTE = "sfrc/characterise";
// The diagnostics that only a raw record gives, and that are therefore kept with its loads.
const RECORD_CODES = new Set([
  "gauge_zeroed",
  "preload_assumed",
  "fl_not_readable",
  "record_gap",
  "beam_broke",
  "record_ends_early",
  "unstable_test",
]);
const RECORD_FIELDS = ["cmod_mm", "deflection_mm", "load_kn", "gauge_distance_mm"];
// Above this length the curves are left out of a link, which then still holds every value.
const MAX_SERIALISED_LENGTH = 60_000;

const round = (value, decimals) => Number(value.toFixed(decimals));

function reduceRecord(beam, { points }) {
  const fields = Object.entries(beam).filter(([name]) => !RECORD_FIELDS.includes(name));
  const loads = points.map(({ name, load_kn }) => [name, round(load_kn, 5)]);
  return Object.fromEntries([...fields, ...loads]);
}

export const compactCurve = ({ beam_index, displacement, displacement_mm, load_kn, points }) => ({
  beamIndex: beam_index,
  displacement,
  readings: displacement_mm.flatMap((mm, i) => [round(mm, 3), round(load_kn[i], 2)]).join(" "),
  points: points.map(({ name, displacement_mm, load_kn }) => [
    name,
    round(displacement_mm, 3),
    round(load_kn, 5),
  ]),
});

/** Resolves to the entry of `file`, read with the `map` and `encoding` of `query`. */
export async function readBeamFile(file, query) {
  const table = await postJson(BEAMS_ROUTE, file, { query });
  const { beams, mix_name: mixName } = table;
  const isRecord = Boolean(beams[0].load_kn);
  if (isRecord) beams[0].name ??= file.name.replace(/\.\w+$/, "").slice(0, 100);
  const series = isRecord ? await postJson(SERIES_ROUTE, { beams }) : null;
  const recordDiagnostics = series?.diagnostics.filter(({ code }) => RECORD_CODES.has(code)) ?? [];
  return {
    name: file.name,
    mixName,
    beams: series ? beams.map((beam, index) => reduceRecord(beam, series.curves[index])) : beams,
    curves: series?.curves.map(compactCurve) ?? [],
    diagnostics: [...table.diagnostics, ...recordDiagnostics].map(({ severity, message }) => ({
      severity,
      message,
    })),
  };
}

export function serialiseEntries(entries) {
  if (!entries.length) return "";
  const text = JSON.stringify(entries);
  return text.length <= MAX_SERIALISED_LENGTH
    ? text
    : JSON.stringify(entries.map((entry) => ({ ...entry, curves: [] })));
}

/** Returns the entries in the text of a link, or null if it is corrupt. */
export function parseEntries(text) {
  const isEntry = (entry) =>
    typeof entry.name === "string" &&
    [entry.beams, entry.curves, entry.diagnostics].every(Array.isArray);
  try {
    const entries = JSON.parse(text || "[]");
    return entries.every(isEntry) ? entries : null;
  } catch {
    return null;
  }
}
