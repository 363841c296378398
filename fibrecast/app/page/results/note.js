// The print-only parts of the calculation note.

import { createElement } from "../core/dom.js";
import { getSoftwareVersion } from "../core/schema.js";
import { typesetSymbols } from "../core/text.js";

const DATE_FORMAT = new Intl.DateTimeFormat("en-GB", { dateStyle: "long" });

const renderDefinitionList = (selector, rows) =>
  createElement(
    selector,
    rows.map(([label, value]) =>
      createElement("div", createElement("dt", typesetSymbols(label)), createElement("dd", value)),
    ),
  );

/** Returns the inputs in `groups`, which come from `Form.summarise`. */
export function renderInputGroups(groups) {
  const sections = groups.map(({ title, rows }) =>
    createElement("section", createElement("h3", title), renderDefinitionList("dl", rows)),
  );
  return createElement("div.note-inputs", sections);
}

/** Returns the project, author, date and versions, then the inputs in `groups`. */
export function renderNoteHeader(groups, model) {
  const metadata = [
    ...(groups.find((group) => group.isNote)?.rows ?? []),
    ["Date", DATE_FORMAT.format()],
    ["Software", `fibrecast ${getSoftwareVersion()}`],
    ["Model", model ? `${model.name} ${model.version}` : "None: code formulas only"],
  ];
  return [
    renderDefinitionList("dl.note-metadata", metadata),
    createElement("h2", "Inputs"),
    renderInputGroups(groups.filter((group) => !group.isNote)),
    createElement("h2", "Results"),
  ];
}

export function renderNoteFooter(model, link) {
  return createElement(
    "footer.note-footer",
    createElement(
      "p",
      model && "Predictions are estimates from published tests, and do not replace testing. ",
      "Check each clause against your own copy of the code. The engineer is responsible for the design. ",
      link && createElement("a", { href: link }, "Reopen this calculation."),
    ),
    createElement(
      "div.signatures",
      ["Prepared", "Checked", "Date"].map((role) => createElement("span", role)),
    ),
  );
}
