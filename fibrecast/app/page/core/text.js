// Display text: labels for field names, and typeset symbols. No decision depends on a message.

import { createElement } from "./dom.js";
import { getFieldTitle } from "./schema.js";

const FIELD_LABELS = new Map(
  Object.entries({
    fl_mpa: "fL",
    fr1_mpa: "fR1",
    fr2_mpa: "fR2",
    fr3_mpa: "fR3",
    fr4_mpa: "fR4",
    eco: "εco",
    ecu: "εcu",
    aspect_ratio: "aspect ratio",
    fibre_shape: "fibre shape",
    confining_pressure_mpa: "confining pressure",
    strain_efficiency: "strain efficiency",
    hoop_rupture_strain: "hoop rupture strain",
    gamma_rd: "γRd",
    aci_with_bending: "“axial load with bending”",
    concrete_resistance_kn: "the concrete's resistance",
    rupture_stress_mpa: "the rupture stress",
    target_class: "the target class",
    target_fr1k_mpa: "target fR1k",
    target_fr3k_mpa: "target fR3k",
    target_fr1_mpa: "target mean fR1",
    target_fr3_mpa: "target mean fR3",
    target_fr4_mpa: "target mean fR4",
  }),
);
const FIELD_NAME = /\b(?:design\.)?([a-z][a-z\d]*(?:_[a-z\d]+)+|ec[ou])\b/g;
const LIST_ITEM = /\b(beam|plant_test)s\.(\d+)/g;
const SYMBOL =
  /(?<![\p{L}\d_])(f(?:R[1-4]k?|Lk?|c[ocdk]|ccd|Ft[su]|l(?:,eff)?)|ε(?:c[ocu]|fe)|γ(?:F|Rd)|kn|wu|ρK|ψf|ηa)(?![\p{L}\d_])/u;

/** Capitalises `text`, unless it starts with a symbol, a ratio or a field name. */
export const capitalise = (text) =>
  text.search(SYMBOL) === 0 || /^(fib |\S*[/'’_])/.test(text)
    ? text
    : text.replace(/^[a-z]/, (letter) => letter.toUpperCase());

/** Returns the label of `field` for use inside a sentence. */
export function getFieldLabel(field) {
  const title = getFieldTitle(field)?.replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase());
  return FIELD_LABELS.get(field) ?? title ?? field;
}

/**
 * Returns a message as a sentence, with labels in place of field names. Fields that share a label
 * within the message keep their names.
 */
export function formatMessage(message) {
  const names = [...new Set(message.matchAll(FIELD_NAME).map((match) => match[1]))];
  const namesByLabel = Map.groupBy(names, getFieldLabel);
  const text = message
    .replace(LIST_ITEM, (_, list, index) => `${list.replace("_", " ")} ${Number(index) + 1}`)
    .replace(FIELD_NAME, (_, name, offset, source) => {
      const label = getFieldLabel(name);
      if (label === name || namesByLabel.get(label)?.length > 1) return name;
      return source.endsWith(". ", offset) ? capitalise(label) : label;
    });
  return capitalise(/[.?]$/.test(text) ? text : `${text}.`);
}

/** Returns nodes in which symbols such as fR1k have subscripts. A non-string is returned as is. */
export function typesetSymbols(text) {
  if (typeof text !== "string") return text;
  return text
    .split(SYMBOL)
    .map((part, index) =>
      index % 2
        ? createElement(
            "span.symbol",
            createElement("i", part[0]),
            createElement("sub", part.slice(1)),
          )
        : part,
    );
}
