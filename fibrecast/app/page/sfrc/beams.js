// The two inputs of a series, which add up: pasted cells, and a list of files.

import { listErrorLines, postJson, RequestError } from "../core/api.js";
import { createDropZone, createElement, setChildren } from "../core/dom.js";
import { formatCount } from "../core/numbers.js";
import { capitalise } from "../core/text.js";
import { Field } from "../form/field.js";
import { MappingEditor } from "../mapping/mapping-editor.js";
import { renderUserText } from "../results/components.js";
import { renderNotice } from "../results/notices.js";
import { BEAMS_ROUTE, parseEntries, readBeamFile, serialiseEntries } from "./beam-files.js";

const PASTED_NAME = "Pasted cells";
const MAX_PRINTED_LINES = 30;
// Longer text is a record, which moves to the list of files so that a link can hold its values.
const MAX_PASTED_LINES = 200;

/** The last parsed text and its result, so that edits to other fields do not resend it. */
let cachedTable = {};

const notifyChange = (element) => element.dispatchEvent(new Event("input", { bubbles: true }));

/** Resolves to the entry of the pasted `text`, in the form of beam-files.js. */
export async function readPastedBeams(text, postRequest) {
  if (text !== cachedTable.text) {
    const table = await postRequest(BEAMS_ROUTE, new Blob([text]), { version: null }).catch(
      (error) => {
        if (!(error instanceof RequestError)) throw error;
        throw new RequestError(listErrorLines(error).map((msg) => ({ field: "beams", msg })));
      },
    );
    cachedTable = { text, table };
  }
  const { beams, mix_name: mixName, diagnostics } = cachedTable.table;
  return { name: PASTED_NAME, mixName, beams, curves: [], diagnostics, isPasted: true };
}

export class PastedBeamsField extends Field {
  constructor(definition, name, source) {
    super([name]);
    this.label = definition.label;
    this.hint.textContent = definition.hint;
    const attributes = {
      rows: 8,
      wrap: "off",
      spellcheck: "false",
      placeholder: "fr1_mpa\tfr3_mpa",
    };
    this.renderLayout("beams", this.createControl("textarea", attributes, source.take(name)));
  }

  // A leading tab is an empty first cell.
  get text() {
    return this.input.value.trimEnd();
  }

  // Field names are kept, because they are the column headers to type.
  formatFieldMessage(message) {
    return capitalise(message);
  }

  formatForNote() {
    const lines = this.text.split("\n");
    const omittedCount = lines.length - MAX_PRINTED_LINES;
    const remainder = omittedCount > 0 && `\nand ${formatCount(omittedCount, "more row")}`;
    const printed = lines.slice(0, MAX_PRINTED_LINES).join("\n");
    return this.text && createElement("pre", printed, remainder);
  }
}

/**
 * The list of files. An item is {name, file, editor, entry, errors}. One from a link has only a
 * name and an entry, and one that was rejected has no entry.
 */
export class BeamFilesField extends Field {
  constructor(definition, name, source) {
    super([name]);
    this.label = definition.label;
    this.hint.textContent = definition.hint;
    const entries = parseEntries(source.take(name));
    this.isCorrupt = entries === null;
    this.items = (entries ?? []).map((entry) => ({ name: entry.name, entry }));
    this.list = createElement("ul.beam-files", { "aria-live": "polite" });
    const dropZone = createDropZone(
      { compact: true, multiple: true },
      (...files) => this.addFiles(files),
      "Drop or choose files: CSV, text or workbooks",
    );
    this.input = dropZone.querySelector("input");
    Object.assign(this.input, { id: this.id, name });
    // The form must see a file only once it has been read.
    this.input.addEventListener("input", (event) => event.stopPropagation());
    const onclick = () => this.reviewPastedCells();
    const button = createElement("button", { type: "button", onclick }, "Columns of pasted cells");
    this.renderLayout("beams", [dropZone, this.list, button]);
    this.renderItems();
    queueMicrotask(() => this.textarea?.addEventListener("input", () => this.movePastedRecord()));
  }

  get textarea() {
    return this.input.form?.elements.beams;
  }

  get entries() {
    return this.items.flatMap(({ entry }) => entry ?? []);
  }

  get text() {
    return serialiseEntries(this.entries);
  }

  read() {
    if (this.isCorrupt) return { error: "the link's files are incomplete; add them again" };
    const rejected = this.items.filter(({ errors }) => errors?.length);
    return { value: { entries: this.entries, rejectedNames: rejected.map(({ name }) => name) } };
  }

  formatForNote() {
    const lines = this.entries.map(({ name, beams }) =>
      createElement("div", renderUserText(name), `: ${formatCount(beams.length, "beam")}`),
    );
    return lines.length > 0 && createElement("div", lines);
  }

  createItem(file) {
    const item = { name: file.name, file };
    item.editor = new MappingEditor(() => this.readItem(item).then(() => this.showMapping(item)));
    return item;
  }

  createPastedItem() {
    const pastedText = this.textarea.value;
    return Object.assign(this.createItem(new File([pastedText], PASTED_NAME)), { pastedText });
  }

  addFiles(files) {
    for (const item of files.map((file) => this.createItem(file))) {
      this.items.push(item);
      this.readItem(item);
    }
  }

  movePastedRecord() {
    if (this.textarea.value.split("\n", MAX_PASTED_LINES + 1).length > MAX_PASTED_LINES)
      this.readItem(this.createPastedItem());
  }

  reviewPastedCells() {
    this.openMapping(this.createPastedItem());
  }

  /** Reads `item`. A rejected file leaves the series as it was without that file. */
  async readItem(item) {
    const request = readBeamFile(item.file, item.editor.getQuery());
    item.request = request;
    this.renderItems();
    const [entry, errors] = await request.then(
      (result) => [result, []],
      (error) => [null, listErrorLines(error)],
    );
    if (item.request !== request) return;
    Object.assign(item, { entry, errors, request: null });
    if (entry && item.pastedText === this.textarea.value && !this.items.includes(item)) {
      this.items.push(item);
      this.clearTextarea();
    }
    if (!this.items.includes(item)) return;
    const isCopy = (other) =>
      other !== item && other.entry && JSON.stringify(other.entry) === JSON.stringify(entry);
    if (this.items.some(isCopy))
      Object.assign(item, { entry: null, errors: ["It is listed twice."] });
    if (item.entry && this.textarea.closest(".example-value")) this.clearTextarea();
    this.renderItems();
    this.commitChange();
  }

  commitChange() {
    this.isCorrupt = false;
    notifyChange(this.element);
  }

  clearTextarea() {
    this.textarea.value = "";
    notifyChange(this.textarea);
  }

  removeItem(item) {
    this.items = this.items.filter((other) => other !== item);
    this.renderItems();
    this.input.focus();
    this.commitChange();
  }

  renderItems() {
    setChildren(
      this.list,
      this.items.map((item) => this.renderItem(item)),
    );
  }

  renderItem(item) {
    const { name, file, entry, errors = [], request } = item;
    const createButton = (label, onclick) =>
      createElement(
        "button",
        { type: "button", "aria-label": `${label}: ${name}`, onclick },
        label,
      );
    const status = entry ? formatCount(entry.beams.length, "beam") : "Not read";
    return createElement(
      "li",
      { "data-status": request ? "pending" : entry ? "read" : "rejected" },
      createElement(
        "span",
        renderUserText(name),
        createElement("small", request ? "Reading…" : status),
      ),
      file && createButton("Columns", () => this.openMapping(item)),
      createButton("Remove", () => this.removeItem(item)),
      errors.length > 0 && createElement("p", capitalise(errors[0])),
    );
  }

  async openMapping(item) {
    item.notices = createElement("div.notices", { role: "alert" });
    await this.showMapping(item);
    const dialog = createElement(
      "dialog.beam-mapping",
      { "aria-label": `Columns of ${item.name}`, onclose: () => dialog.remove() },
      createElement(
        "form",
        { method: "dialog" },
        createElement("h2", renderUserText(item.name)),
        item.notices,
        item.editor.element,
        createElement("div.actions", createElement("button.primary", "Done")),
      ),
    );
    document.querySelector("main").append(dialog);
    dialog.showModal();
  }

  async showMapping(item) {
    const query = item.editor.getQuery();
    const [mapping, lines] = await postJson(`${BEAMS_ROUTE}/mapping`, item.file, { query }).then(
      (result) => [
        result,
        result.diagnostics.filter(({ severity }) => severity === "error").map((d) => d.message),
      ],
      (error) => [null, listErrorLines(error)],
    );
    if (JSON.stringify(query) !== JSON.stringify(item.editor.getQuery())) return;
    item.editor.show(mapping);
    const notice = lines.length
      ? { severity: "error", title: "The beams cannot be read yet", lines: lines.map(capitalise) }
      : { severity: "success", title: "The beams can be read" };
    setChildren(item.notices, renderNotice(notice));
  }
}
