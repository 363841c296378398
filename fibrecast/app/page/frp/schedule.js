// The panel and the dialog that size a schedule of columns from an uploaded table.

import { postJson, sendRequest } from "../core/api.js";
import { createDropZone, createElement, setChildren } from "../core/dom.js";
import { downloadResponse } from "../core/download.js";
import { MappingEditor } from "../mapping/mapping-editor.js";
import { renderUserText } from "../results/components.js";
import { buildDiagnosticNotices, renderNotice } from "../results/notices.js";

const ROUTE = "frp/column";
const PROBLEM_HEADERS = {
  "X-Inadequate-Rows": "Not adequate",
  "X-Unchecked-Rows": "Not checked, because they bend or are slender",
  "X-Failed-Rows": "Rejected, with the cause in the error column",
};

function buildResultNotice(response) {
  const lines = Object.entries(PROBLEM_HEADERS)
    .filter(([header]) => Number(response.getResponseHeader(header)) > 0)
    .map(([header, label]) => `${label}: ${response.getResponseHeader(header)}`);
  const onclick = () => downloadResponse(response);
  return {
    severity: lines.length ? "warning" : "success",
    title: `Columns in the results: ${response.getResponseHeader("X-Rows")}`,
    lines,
    action: createElement("button", { type: "button", onclick }, "Download the results"),
  };
}

/** Shows how `file` was read, and sizes it again after each correction of the mapping. */
function openScheduleDialog(file) {
  let abortController;
  const editor = new MappingEditor(sizeSchedule);
  const notices = createElement("div.notices", { role: "status" });
  const showNotices = (...items) => setChildren(notices, items.flat().map(renderNotice));

  async function sizeSchedule() {
    abortController?.abort();
    abortController = new AbortController();
    const options = { query: editor.getQuery(), signal: abortController.signal };
    showNotices({ severity: "info", title: "Sizing the columns…" });
    try {
      const mapping = await postJson(`${ROUTE}/file/mapping`, file, options);
      editor.show(mapping);
      const isResolved = mapping.diagnostics.every(({ severity }) => severity !== "error");
      const response =
        isResolved && (await sendRequest(`${ROUTE}/file`, { ...options, body: file }));
      showNotices(buildDiagnosticNotices(mapping), response ? [buildResultNotice(response)] : []);
    } catch (error) {
      if (options.signal.aborted) return;
      if (editor.element.hidden) editor.show(null);
      showNotices({ severity: "error", title: "No results", lines: [error.message] });
    }
  }

  const closeButton = createElement("button", { onclick: () => dialog.close() }, "Close");
  const dialog = createElement(
    "dialog.schedule.screen-only",
    { "aria-label": "Schedule of columns", onclose: () => dialog.remove() },
    createElement("header", createElement("h2", renderUserText(file.name)), closeButton),
    notices,
    editor.element,
  );
  document.body.append(dialog);
  dialog.showModal();
  sizeSchedule();
}

export function buildSchedulePanel() {
  const onclick = () =>
    sendRequest(`${ROUTE}/template`, { query: { format: "xlsx" } }).then(
      downloadResponse,
      (error) => alert(error.message),
    );
  return {
    key: "schedule",
    title: "A schedule of columns",
    wide: true,
    body: [
      createDropZone(
        { compact: true },
        openScheduleDialog,
        "Drop a table with one column in each row, or select one",
      ),
      createElement(
        "p",
        createElement("button", { type: "button", onclick }, "Download a template"),
      ),
    ],
    caption: "Each row holds all of its inputs. The values in this form are not used.",
  };
}
