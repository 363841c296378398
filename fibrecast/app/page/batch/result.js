// The progress, the failure and the result of an upload.

import { listErrorLines } from "../core/api.js";
import { createElement } from "../core/dom.js";
import { downloadResponse, getSuggestedFileName } from "../core/download.js";
import { formatCount } from "../core/numbers.js";
import { renderTile, renderUserText } from "../results/components.js";
import { renderNotice } from "../results/notices.js";

// [response header, label, severity, description, advice] of each count of problem rows.
const PROBLEM_COUNTS = [
  [
    "X-Failed-Rows",
    "Rejected",
    "error",
    "could not be predicted",
    "Each has its reason in the column “error”.",
  ],
  [
    "X-Inadmissible-Rows",
    "Failed a check",
    "error",
    "failed a physical check",
    "See the column “admissible”.",
  ],
  [
    "X-Out-Of-Domain-Rows",
    "Extrapolated",
    "warning",
    "outside the tested range",
    "See the columns “in_domain” and “warnings”.",
  ],
];

export function renderFailure(title, error) {
  const lines = listErrorLines(error).map((line) => createElement("span", line));
  return renderNotice({ severity: "error", title, lines });
}

export function createProgressPanel(file, onCancel) {
  const bar = createElement("progress", { "aria-label": "Progress", value: 0 });
  const stage = createElement("span", "Sending");
  const elapsedTime = createElement("span.elapsed-time", { "aria-hidden": "true" });
  const started = Date.now();
  const timer = setInterval(
    () => (elapsedTime.textContent = `${Math.round((Date.now() - started) / 1000)} s`),
    1000,
  );
  return {
    element: createElement(
      "div.panel.progress-panel",
      createElement("p", stage, " ", createElement("bdi", file.name), elapsedTime),
      bar,
      createElement("button", { onclick: onCancel }, "Cancel"),
    ),
    stop: () => clearInterval(timer),
    /** Returns the progress callback of a request, which shows `label` once the file is sent. */
    createCallback: (label) => (sentFraction) => {
      if (sentFraction < 1) bar.value = sentFraction;
      else {
        bar.removeAttribute("value");
        stage.textContent = label;
      }
    },
  };
}

// Output diagnostics after which the user's own cells differ from the upload.
const CHANGED_CELL_CODES = new Set(["formula_text_escaped", "workbook_converted"]);
const DIAGNOSTIC_TITLES = {
  error: "Correct the columns below, or the file",
  warning: "Check how the table was read",
  info: "About your table",
};

/** Returns a notice for each severity among `diagnostics`, whose messages may quote user text. */
export function renderDiagnostics(diagnostics) {
  return Object.entries(DIAGNOSTIC_TITLES).map(([severity, title]) => {
    const matches = diagnostics.filter((diagnostic) => diagnostic.severity === severity);
    const lines = matches.map(({ message }) => renderUserText(message));
    return lines.length > 0 && renderNotice({ severity, title, lines });
  });
}

/** `request` is the completed upload, and `mapping` how its file was read. */
export function renderResult(file, request, mapping) {
  const getCount = (header) => Number(request.getResponseHeader(header));
  const extension = getSuggestedFileName(request).split(".").pop();
  const name = `${file.name.replace(/\.[^.]*$/, "")}-results.${extension}`;
  const outputDiagnostics = JSON.parse(request.getResponseHeader("X-Output-Diagnostics"));
  const diagnostics = [...mapping.diagnostics, ...outputDiagnostics];
  const problems = PROBLEM_COUNTS.filter(([header]) => getCount(header)).map(
    ([header, , severity, description, advice]) =>
      renderNotice({
        severity,
        title: `${formatCount(getCount(header), "row")} ${description}`,
        lines: [advice],
      }),
  );
  const isClean = !problems.length && diagnostics.every(({ severity }) => severity === "info");
  const isUnchanged = !outputDiagnostics.some(({ code }) => CHANGED_CELL_CODES.has(code));
  const counts = [["X-Rows", "Rows"], ...PROBLEM_COUNTS].map(([header, label], index) =>
    renderTile({ name: header, label, value: getCount(header), isPrimary: !index }),
  );
  return [
    isClean &&
      renderNotice({
        severity: "success",
        title: "Every data row was predicted, within the tested range",
      }),
    problems,
    renderDiagnostics(diagnostics),
    createElement(
      "section.panel",
      createElement("h2", renderUserText(file.name)),
      createElement("dl.tiles", counts),
      createElement(
        "p.caption",
        `Model ${request.getResponseHeader("X-Model-Version")}. `,
        isUnchanged && "Your own columns are unchanged. ",
        "Check the column “warnings” for assumed values.",
      ),
      createElement(
        "button.primary.download",
        { onclick: () => downloadResponse(request, name) },
        "Download ",
        renderUserText(name),
      ),
    ),
  ];
}
