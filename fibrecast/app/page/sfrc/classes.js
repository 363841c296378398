// Code classes and minimum requirements, for predicted or tested characteristic strengths.

import { createElement } from "../core/dom.js";
import { formatProbability, formatRoundedDown } from "../core/numbers.js";
import { typesetSymbols } from "../core/text.js";

import { renderBadge, renderTable } from "../results/components.js";
import { buildNotice } from "../results/notices.js";

const PASSED_BY_STATUS = { met: true, "not met": false, uncertain: null, "not checked": null };

export function buildRequirementsNotice(requirements, subject = "") {
  const lines = (requirements ?? [])
    .filter(({ status }) => status === "not met")
    .map(
      ({ name, clause, value, limit }) =>
        `${name} is ${formatRoundedDown(value)} and must exceed ${limit} (${clause}).`,
    );
  const title = `${subject}Below Model Code's minimum for fibres that replace bars`;
  return buildNotice("error", title, lines);
}

export function buildClassesPanel({ mc2010_class, annex_l_class, minimum_requirements }, title) {
  const requirements = (minimum_requirements ?? []).map(
    ({ name, clause, status, value, limit, probability }) => [
      `${name} > ${limit}`,
      `Model Code 2010, ${clause}`,
      [
        value == null ? "" : `${formatRoundedDown(value)} `,
        renderBadge(PASSED_BY_STATUS[status], status === "uncertain" ? "Uncertain" : undefined),
        probability != null &&
          createElement("small", `${formatProbability(probability)} probability`),
      ],
    ],
  );
  const annex = "EN 1992-1-1:2023, Table L.2";
  const rows = [
    ["Class", "Model Code 2010, 5.6.3", mc2010_class ?? "None"],
    annex_l_class && ["Class, strengths capped", annex, annex_l_class.name ?? "None"],
    annex_l_class && ["Class, without the cap", annex, annex_l_class.name_without_cap ?? "None"],
    ...requirements,
  ];
  const cells = rows
    .filter(Boolean)
    .map(([item, clause, result]) => [
      [typesetSymbols(item), createElement("small", clause)],
      result,
    ]);
  const caption = annex_l_class && `Annex L: ${annex_l_class.note}`;
  return { key: "classes", title, body: renderTable(["<Item", "Result"], cells), caption };
}
