// Notices above a result, built from a response's `diagnostics` by `severity` and `field`.
//
// A notice is {severity, title, lines, action}; `severity` is error, warning, info or success.

import { createElement } from "../core/dom.js";
import { getFieldUnit } from "../core/schema.js";
import { formatMessage, typesetSymbols } from "../core/text.js";
import { renderList } from "./components.js";

const SEVERITY_ORDER = ["error", "warning", "info", "success"];
const DIAGNOSTIC_TITLES = {
  error: "A value is withheld, or must not be used",
  warning: "Use this result with care",
};

export function renderNotice({ severity, title, lines = [], action }) {
  return createElement(
    `div.notice.${severity}`,
    createElement("strong", typesetSymbols(title)),
    renderList(lines),
    action,
  );
}

/** A field's name carries its unit and its label does not, so the unit is added after the name. */
function addFieldUnit({ field, message }) {
  const unit = getFieldUnit(field);
  return unit ? message.replace(`${field} `, `${field} (${unit}) `) : message;
}

/** Returns the formatted messages of the diagnostics in `response` that have `severity`. */
export function listMessages(response, severity) {
  const matches = response.diagnostics.filter((item) => item.severity === severity);
  return [...new Set(matches.map((item) => formatMessage(addFieldUnit(item))))];
}

export const listAssumptions = (response) => listMessages(response, "info");

/** Returns the warnings and errors that name a field, as details for `fieldDiagnostics`. */
export function listFieldDiagnostics(response, fieldPrefix = "") {
  return response.diagnostics
    .filter(({ severity, field }) => field && severity !== "info")
    .map((item) => ({
      field: fieldPrefix + item.field,
      severity: item.severity,
      msg: addFieldUnit(item),
    }));
}

/** Returns a notice, or false if `lines` is empty. */
export const buildNotice = (severity, title, lines) =>
  lines.length > 0 && { severity, title, lines };

/** Returns one notice for the errors of `response` and one for its warnings, where it has any. */
export function buildDiagnosticNotices(response, titlePrefix = "") {
  return Object.entries(DIAGNOSTIC_TITLES)
    .map(([severity, title]) =>
      buildNotice(severity, titlePrefix + title, listMessages(response, severity)),
    )
    .filter(Boolean);
}

/** Like `buildDiagnosticNotices`, and also reports failed checks and extrapolation. */
export function buildPredictionNotices(prediction, titlePrefix = "") {
  const { admissible, in_domain } = prediction;
  const errors = listMessages(prediction, "error");
  const warnings = listMessages(prediction, "warning");

  return [
    admissible
      ? buildNotice("error", titlePrefix + DIAGNOSTIC_TITLES.error, errors)
      : {
          severity: "error",
          title: `${titlePrefix}A physical check failed: do not use this result`,
          lines: errors,
        },
    in_domain
      ? buildNotice("warning", titlePrefix + DIAGNOSTIC_TITLES.warning, warnings)
      : {
          severity: "warning",
          title: `${titlePrefix}Outside the tested range: this is an extrapolation`,
          lines: warnings,
        },
  ].filter(Boolean);
}

export const sortBySeverity = (notices) =>
  notices
    .filter(Boolean)
    .sort((a, b) => SEVERITY_ORDER.indexOf(a.severity) - SEVERITY_ORDER.indexOf(b.severity));

/** Returns `notices` with the most severe first, or one success notice if there are none. */
export function summariseNotices(
  notices,
  successTitle = "Within the tested range, and every physical check passes",
) {
  const sorted = sortBySeverity(notices);
  return sorted.length ? sorted : [{ severity: "success", title: successTitle }];
}
