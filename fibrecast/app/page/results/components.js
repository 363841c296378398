// Components of panels: tables, tiles, badges and lists.

import { createElement } from "../core/dom.js";
import { formatInterval, MISSING } from "../core/numbers.js";
import { typesetSymbols } from "../core/text.js";

/** A heading is "name|unit". A leading "<" marks a text column; the others are numeric. */
export function renderTable(headings, rows) {
  const getCellClass = (column) => (headings[column].startsWith("<") ? ".text-cell" : "");
  const head = headings.map((text, column) => {
    const [name, unit] = text.replace("<", "").split("|");
    return createElement(
      `th${getCellClass(column)}`,
      { scope: "col" },
      typesetSymbols(name),
      unit && createElement("small", typesetSymbols(unit)),
    );
  });
  const renderCell = (content, column) =>
    column
      ? createElement(`td${getCellClass(column)}`, typesetSymbols(content))
      : createElement(`th${getCellClass(0)}`, { scope: "row" }, typesetSymbols(content));
  const body = rows.filter(Boolean).map((row) => createElement("tr", row.map(renderCell)));
  return createElement(
    "div.scroll",
    createElement(
      "table",
      createElement("thead", createElement("tr", head)),
      createElement("tbody", body),
    ),
  );
}

/** Returns a headline figure. `name` is the response field that it shows. */
export function renderTile({ name, label, value, unit, detail, isPrimary }) {
  return createElement(
    `div.tile${isPrimary ? ".primary" : ""}`,
    { "data-result": name },
    createElement("dt", typesetSymbols(label)),
    createElement(
      "dd.figure",
      createElement("span.value", value),
      unit && value !== MISSING && createElement("span.unit", unit),
    ),
    createElement("dd.detail", typesetSymbols(detail)),
  );
}

export const renderEstimateTile = (name, label, estimate, format, unit) =>
  renderTile({
    name,
    label,
    value: format(estimate.value),
    unit,
    detail: formatInterval(estimate, format),
  });

export const buildSummaryPanel = (items, caption) => ({
  key: "summary",
  wide: true,
  body: createElement("dl.tiles", items),
  caption,
});

export const renderEstimate = (estimate, format) => [
  format(estimate.value),
  createElement("small", formatInterval(estimate, format)),
];

/** `passed` is true, false, or null for something that was not checked. */
export function renderBadge(
  passed,
  text = passed ? "Met" : passed === false ? "Not met" : "Not checked",
) {
  return createElement(
    `span.badge.${passed ? "success" : passed === false ? "error" : "neutral"}`,
    text,
  );
}

export const renderList = (lines) =>
  lines.length > 0 &&
  createElement(
    "ul",
    lines.map((text) => createElement("li", typesetSymbols(text))),
  );

/** Returns user-entered `text` without symbol typesetting, isolated from bidi reordering. */
export const renderUserText = (text) => createElement("bdi", text);

/** Returns a view's heading. `actions` is an element, and `label` a node above the title. */
export const renderHeading = ({ title, subtitle, actions, label }) =>
  createElement(
    "header.heading",
    createElement("div", label, createElement("h1", title), createElement("p.subtitle", subtitle)),
    actions,
  );
