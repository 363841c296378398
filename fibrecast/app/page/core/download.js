// File downloads and CSV export.

import { createCopyButton, createElement } from "./dom.js";

const OBJECT_URL_LIFETIME_MS = 60_000;
const SIGNIFICANT_DIGITS = 10;
const FORMULA_START = /^[=+\-@\t\r]/;

function downloadBlob(blob, fileName) {
  const url = URL.createObjectURL(blob);
  createElement("a", { href: url, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(url), OBJECT_URL_LIFETIME_MS);
}

/** Returns the file name that the service suggests in the completed `request`. */
export const getSuggestedFileName = (request) =>
  /filename="(.+)"/.exec(request.getResponseHeader("Content-Disposition"))[1];

/** Saves the response of the completed `request` as a file. */
export function downloadResponse(request, fileName = getSuggestedFileName(request)) {
  const type = request.getResponseHeader("Content-Type");
  downloadBlob(new Blob([request.response], { type }), fileName);
}

function serialiseCell(cell) {
  if (typeof cell === "number") return String(Number(cell.toPrecision(SIGNIFICANT_DIGITS)));
  // The apostrophe stops a spreadsheet from evaluating user text as a formula.
  const text = String(cell ?? "").replace(FORMULA_START, "'$&");
  return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Returns RFC 4180 text for `rows`, of which the first is the header. */
const serialiseCsv = (rows) =>
  rows.map((row) => `${row.map(serialiseCell).join(",")}\r\n`).join("");

export function downloadCsv(rows, fileName) {
  // Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
  downloadBlob(new Blob(["\ufeff", serialiseCsv(rows)], { type: "text/csv" }), fileName);
}

/** Returns the buttons that copy and download the rows that `getRows()` returns. */
export function createCsvButtons(getRows, fileName) {
  const onclick = () => downloadCsv(getRows(), fileName);
  return createElement(
    "div.csv-buttons.screen-only",
    createCopyButton("Copy CSV", () => serialiseCsv(getRows())),
    createElement("button", { type: "button", onclick }, "Download CSV"),
  );
}
