// Typesetting of the symbols and formulas in a column's calculation.

import { createElement } from "../core/dom.js";

// An exponent, or a symbol such as Ag, f'cc or εfd,rid.
const TOKEN = /(\^(?:\([^)]*\)|[\d.]+)|(?<![\d.])\p{L}[\p{L}\d']*(?:,[a-z\d]+)?)/u;
const UPRIGHT_WORDS = new Set([
  ..."min max in mm kN MPa capacity unstrengthened".split(" "),
  ..."DL LL FC π".split(" "),
]);
const SIGNIFICANT_DIGITS = 5;

function typesetToken(token) {
  if (token.startsWith("^")) return createElement("sup", token.replace(/[\^() ]/g, ""));
  if (UPRIGHT_WORDS.has(token)) return token;
  const [, base, subscript] = /^(.'?)(.*)$/u.exec(token);
  return createElement(
    "span.symbol",
    createElement("i", base.replace("'", "′")),
    subscript && createElement("sub", subscript),
  );
}

/** Returns `text` with italic symbols, subscripts and exponents. */
export const typesetFormula = (text) =>
  createElement(
    "span.formula",
    text.split(TOKEN).map((part, index) => (index % 2 ? typesetToken(part) : part)),
  );

/** Returns `value` as the service substitutes it into later formulas. */
export const formatStepValue = (value) =>
  String(Number(value >= 1e5 ? value.toFixed(0) : value.toPrecision(SIGNIFICANT_DIGITS)));
