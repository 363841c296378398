// Shows how the server read a table, above a preview, and lets the user correct each column.
//
//   const editor = new MappingEditor(() => uploadAgain());
//   editor.reset();                                    // For a new file.
//   editor.show(await postJson(route, file, { query: editor.getQuery() }));
//
// `show` takes a TableMapping of the API, or null for a file that has no grid. It does not render
// the mapping's `diagnostics`. A view that uses the editor lists MAPPING_STYLESHEET.

import { createElement, setChildren } from "../core/dom.js";
import { formatCount } from "../core/numbers.js";
import { renderUserText } from "../results/components.js";

export const MAPPING_STYLESHEET = import.meta.resolve("./mapping.css");

const IGNORE = "ignore";
const ROLE_LABELS = {
  metadata: "Above header",
  header: "Header",
  units: "Units",
  data: "Data",
  summary: "Summary",
  note: "Note",
  error: "Error",
};
// Rows that are not read as data, and the phrase that describes them.
const SKIPPED_ROLES = { summary: "summary row", note: "note row" };
const MAX_LISTED_RANGES = 8;
const ENCODINGS = [
  ["utf-8", "UTF-8"],
  ["cp1252", "Western (Windows-1252)"],
  ["cp1250", "Central European (Windows-1250)"],
  ["cp1251", "Cyrillic (Windows-1251)"],
  ["cp1253", "Greek (Windows-1253)"],
  ["cp1254", "Turkish (Windows-1254)"],
  ["cp1257", "Baltic (Windows-1257)"],
  ["gb18030", "Chinese (GB 18030)"],
  ["cp932", "Japanese (Shift JIS)"],
  ["cp949", "Korean (Windows-949)"],
];

/** Returns a select of `options`, each [value, label]. */
function createSelect(attributes, options, selectedValue) {
  return createElement(
    "select",
    attributes,
    options.map(([value, label]) =>
      createElement("option", { value, selected: value === selectedValue }, label),
    ),
  );
}

const formatUnit = (unit) => (unit === "-" ? "no unit" : unit);

function describeRows({ rows, row_counts, sheet, decimal_separator }) {
  const dataCount = (row_counts.data ?? 0) + (row_counts.error ?? 0);
  const skipped = Object.entries(SKIPPED_ROLES)
    .filter(([role]) => row_counts[role])
    .map(([role, noun]) => {
      const ranges = rows.filter((range) => range.role === role).slice(0, MAX_LISTED_RANGES);
      const count = ranges.reduce((sum, { first, last }) => sum + last - first + 1, 0);
      const numbers = ranges.map(({ first, last }) => (first < last ? `${first}–${last}` : first));
      if (count < row_counts[role]) numbers.push("…");
      return ` Not read as data: ${formatCount(row_counts[role], noun)} (${numbers.join(", ")}).`;
    });
  return [
    formatCount(dataCount, "data row"),
    sheet && [" in sheet ", renderUserText(`“${sheet}”`)],
    decimal_separator === "," ? ", with decimal commas." : ".",
    skipped,
  ];
}

export class MappingEditor {
  /** `onChange` is called after each correction; send the file again with `getQuery()`. */
  constructor(onChange) {
    this.onChange = onChange;
    this.element = createElement("section.mapping-editor.screen-only");
    this.reset();
  }

  /** Discards the corrections, and hides the editor. */
  reset() {
    this.overrides = new Map();
    this.encoding = "";
    this.element.hidden = true;
    setChildren(this.element);
  }

  /** Returns the corrections as the query parameters `map` and `encoding`. */
  getQuery() {
    const map = [...this.overrides].map(([number, target]) => `#${number}=${target}`);
    return { map, encoding: this.encoding };
  }

  show(mapping) {
    const focusedName = this.element.querySelector("select:focus")?.name;
    const scrollLeft = this.element.querySelector(".scroll")?.scrollLeft ?? 0;
    const isCorrected = this.overrides.size > 0 || this.encoding !== "";
    setChildren(
      this.element,
      createElement(
        "header",
        createElement("h2", "How the table was read"),
        (!mapping || mapping.encoding) && this.renderEncoding(mapping?.encoding),
        isCorrected &&
          createElement("button", { type: "button", onclick: () => this.undo() }, "Undo changes"),
      ),
      mapping && [this.renderTable(mapping), createElement("p.caption", describeRows(mapping))],
    );
    this.element.hidden = false;
    const scroller = this.element.querySelector(".scroll");
    const unresolved = this.element.querySelector("thead .unresolved");
    if (scroller) scroller.scrollLeft = scrollLeft;
    if (unresolved && unresolved.offsetLeft + unresolved.offsetWidth > scroller.clientWidth)
      scroller.scrollLeft = unresolved.offsetLeft - scroller.clientWidth / 2;
    if (focusedName)
      this.element.querySelector(`[name="${focusedName}"]`)?.focus({ preventScroll: true });
  }

  undo() {
    this.overrides.clear();
    this.encoding = "";
    this.onChange();
  }

  setOverride(column, target) {
    if (target) this.overrides.set(column.number, target);
    else this.overrides.delete(column.number);
    this.onChange();
  }

  renderEncoding(detectedEncoding) {
    const automatic = detectedEncoding && !this.encoding ? ` (${detectedEncoding})` : "";
    const onchange = (event) => {
      this.encoding = event.target.value;
      this.onChange();
    };
    const options = [["", `Automatic${automatic}`], ...ENCODINGS];
    const select = createSelect({ name: "mapping-encoding", onchange }, options, this.encoding);
    return createElement("label", "Encoding", select);
  }

  renderTable({ columns: allColumns, preview, fields }) {
    // The results of an earlier run are replaced, so there is nothing to correct in them.
    const columns = allColumns.filter((column) => column.status !== "result");
    const renderRow = (label, renderContent, className = "") =>
      createElement(
        `tr${className}`,
        createElement("th", { scope: "row" }, label),
        columns.map((column) => createElement(`td.${column.status}`, renderContent(column))),
      );
    const head = [
      renderRow("Column", (column) => `#${column.number}`),
      renderRow("Read as", (column) => this.renderFieldSelect(column, fields)),
      renderRow("Unit", (column) => this.renderUnitSelect(column, fields)),
    ];
    const body = preview.map(({ number, role, cells, converted }) =>
      renderRow(
        [String(number), createElement("span", ROLE_LABELS[role])],
        ({ number }) => [
          renderUserText(cells[number - 1]),
          converted[number - 1] && createElement("small", `= ${converted[number - 1]}`),
        ],
        `.${role}-row`,
      ),
    );
    return createElement(
      "div.scroll",
      { tabindex: 0, role: "group", "aria-label": "Columns and preview" },
      createElement("table", createElement("thead", head), createElement("tbody", body)),
    );
  }

  /** Returns the field that `column` is read as, or that the user or a missing unit implies. */
  getFieldName(column) {
    const override = this.overrides.get(column.number)?.split(":")[0];
    return override ?? column.field ?? (column.status === "unresolved" ? "" : IGNORE);
  }

  renderFieldSelect(column, fields) {
    const fieldName = this.getFieldName(column);
    const isCandidate = ({ name }) => column.candidates.includes(name);
    const sorted = [...fields.filter(isCandidate), ...fields.filter((each) => !isCandidate(each))];
    const options = [
      ...(fieldName ? [] : [["", "Choose…"]]),
      [IGNORE, "Passed through"],
      ...sorted.map(({ name, title }) => [name, title]),
    ];
    const attributes = {
      name: `mapping-field-${column.number}`,
      title: column.field,
      "aria-label": `Field of column ${column.number}, ${column.header}`,
      "aria-invalid": column.status === "unresolved" && "true",
      onchange: (event) => this.setOverride(column, event.target.value),
    };
    return createSelect(attributes, options, fieldName);
  }

  renderUnitSelect(column, fields) {
    const field = fields.find(({ name }) => name === this.getFieldName(column));
    if (!field?.units.length) return null;
    const options = field.units.map((unit) => [unit, formatUnit(unit)]);
    if (!column.unit) options.unshift(["", column.field ? "As in the cells" : "Choose…"]);
    const attributes = {
      name: `mapping-unit-${column.number}`,
      "aria-label": `Unit of column ${column.number}, ${column.header}`,
      onchange: (event) => this.setOverride(column, `${field.name}:${event.target.value}`),
    };
    return createSelect(attributes, options, column.unit ?? "");
  }
}
