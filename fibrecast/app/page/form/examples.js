// Example values that the user has neither entered nor confirmed. A form's example status is:
//
//   "all"    No value is the user's. The whole example is calculated, and labelled as an example.
//   "mixed"  Estimates are shown, but no code value: `isCodeInput` sections are left out of the
//            request, `isCodeValue` panels are hidden, and an `isCodeCalculation` view has no result.
//   "none"   Every value is the user's. Only this status has a calculation note.

import { createElement, showDialog } from "../core/dom.js";
import { renderInputGroups } from "../results/note.js";
import { renderNotice } from "../results/notices.js";

const getLastSegment = (path) => path.split(".").at(-1);

/** Returns the names in `values`, bound for another view, that derive from `form`'s example. */
export function findInheritedExamples(form, values) {
  const isWholeExample = form.getExampleStatus() === "all";
  const segments = new Set(form.getInputs().exampleNames.values().map(getLastSegment));
  return new Set(
    Object.keys(values).filter((name) => isWholeExample || segments.has(getLastSegment(name))),
  );
}

function describeRows(groups) {
  const describeRow = ([label, value]) => (typeof value === "string" ? `${label} ${value}` : label);
  return groups.map(({ title, rows }) => `${title}: ${rows.map(describeRow).join("; ")}`);
}

/** Returns the notices, for the screen and for print, that example values are in use. */
export function renderExampleNotice(form, onConfirm) {
  const status = form.getExampleStatus();
  if (status === "none") return null;
  const withheld = form.view.isCodeCalculation ? "a result" : "code values and a note";
  const screenNotice =
    status === "all"
      ? { title: "This is an example. Type over its values, which are in italics." }
      : {
          title: `Replace or confirm these example values to get ${withheld}`,
          lines: describeRows(form.summarise((field) => field.isExample)),
          action: createElement("button", { onclick: onConfirm }, "Confirm these values"),
        };
  const printNotice = {
    severity: "error",
    title: "No calculation note: some inputs are unconfirmed example values",
    lines: ["Replace or confirm them on the page, then print again."],
  };
  return [
    createElement("div.screen-only", renderNotice({ severity: "example", ...screenNotice })),
    createElement("div.print-only", renderNotice(printNotice)),
  ];
}

/** Lists the example values in a dialog, and resolves to whether the user confirmed them. */
export function askToConfirmExamples(form, submitLabel) {
  return showDialog("These inputs are example values", submitLabel, [
    createElement("p", "Once confirmed, they count as your inputs."),
    renderInputGroups(form.summarise((field) => field.isExample)),
  ]);
}
