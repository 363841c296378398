// A view's form. The elements hold the state; requests and links are read from them.
//
// A section is {title, description, prefix, fields}, and may have:
//   collapsed       closed unless it has a value
//   optional        left out unless its checkbox is checked
//   list            repeated: {name, item, minItems, maxItems}
//   discardExample  its untouched example values are removed when another section is edited
//   isCodeInput     left out of the request while example values are mixed with the user's
//
// A group is one rendering of a section's fields: the section itself, or one item of its list.

import { RequestError } from "../core/api.js";
import { createElement } from "../core/dom.js";
import { getFieldSchema } from "../core/schema.js";
import { formatMessage, typesetSymbols } from "../core/text.js";
import { createField, ValueSource } from "./field.js";

/** These fields go in the link and the printed note, and never to the service. */
export const NOTE_SECTION = {
  title: "For the printed note",
  collapsed: true,
  fields: [
    { name: "note.project", label: "Project" },
    { name: "note.author", label: "Prepared by" },
  ],
};

export class Form {
  /** {element, groups} by section. */
  #rendered = new Map();

  constructor(view, inputs, onChange) {
    this.view = view;
    this.onChange = onChange;
    const source = this.#createSource(inputs);
    const elements = [...view.sections, NOTE_SECTION].map((section) =>
      this.#renderSection(section, source),
    );
    const onsubmit = (event) => event.preventDefault();
    const attributes = { "aria-label": "Inputs", novalidate: true, onsubmit };
    this.element = createElement("form.inputs", attributes, elements);
    /** The names in `inputs.values` that match no field. */
    this.unusedNames = source.listUnusedNames();
  }

  #createSource(inputs) {
    const { route, getSchemaPath } = this.view;
    return new ValueSource(inputs, (name) => getFieldSchema(route, getSchemaPath?.(name) ?? name));
  }

  #renderSection(section, source) {
    const groups = section.list
      ? createListGroups(section, source)
      : [createGroup(section, section.prefix ?? "", section.title, source)];
    const body = createElement(
      "div.fields",
      section.description && createElement("p.description", typesetSymbols(section.description)),
      section.list ? this.#renderList(section, groups, source) : getElements(groups[0]),
    );
    const element = wrapSection(section, groups, body);
    element.addEventListener("input", ({ target }) => this.#handleEdit(section, target));
    this.#rendered.get(section)?.element.replaceWith(element);
    this.#rendered.set(section, { element, groups });
    groups.forEach(updateVisibility);
    return element;
  }

  #renderList(section, groups, source) {
    const { name, item, minItems = 0 } = section.list;
    const items = groups.map((group) => {
      const onclick = () => {
        this.#setListItems(section, groups.toSpliced(groups.indexOf(group), 1));
        this.#focusAfterListChange(`[data-list="${name}"]`);
      };
      const attributes = { type: "button", "aria-label": `Remove ${group.title}`, onclick };
      return createElement(
        "fieldset.item",
        createElement("legend", group.title),
        getElements(group),
        groups.length > minItems && createElement("button.remove-item", attributes, "Remove"),
      );
    });
    const onclick = () => {
      this.#setListItems(section, groups, { [`${name}.${groups.length}.`]: "" });
      this.#focusAfterListChange(`[name^="${name}.${groups.length}."]`);
    };
    const attributes = { type: "button", "data-list": name, onclick };
    const addButton = createElement("button.add-item", attributes, `Add a ${item.toLowerCase()}`);
    return [items, groups.length < getMaxItems(section, source) && addButton];
  }

  /** Renders a list again with the values of `groups`, renumbered from 0. */
  #setListItems(section, groups, extraValues = {}) {
    const fields = groups.flatMap(({ prefix, fields }, index) =>
      fields.map(({ name, text, isExample }) => ({
        name: `${section.list.name}.${index}.${name.slice(prefix.length)}`,
        text,
        isExample,
      })),
    );
    const { values, exampleNames } = collectInputs(fields);
    const source = this.#createSource({ values: { ...values, ...extraValues }, exampleNames });
    this.#renderSection(section, source);
  }

  #focusAfterListChange(selector) {
    const element = this.element.querySelector(selector);
    expandSection(element);
    element.focus();
    this.onChange();
  }

  #handleEdit(section, target) {
    const fields = this.#rendered.get(section).groups.flatMap((group) => group.fields);
    fields.find((field) => field.element.contains(target))?.setExample(false);
    this.#rendered.get(section).groups.forEach(updateVisibility);
    if (section !== NOTE_SECTION) this.discardExamples(section);
    this.onChange();
  }

  /** Empties the untouched example groups of each `discardExample` section but `editedSection`. */
  discardExamples(editedSection) {
    for (const [section, { groups }] of this.#rendered) {
      if (!section.discardExample || section === editedSection) continue;
      const untouched = groups.filter(
        ({ fields }) => fields.some((field) => field.isExample) && !fields.some(hasUserValue),
      );
      if (!untouched.length) continue;
      if (!section.list) {
        this.#renderSection(section, this.#createSource(collectInputs([])));
        continue;
      }
      const removableCount = Math.min(
        untouched.length,
        groups.length - (section.list.minItems ?? 0),
      );
      const removed = untouched.slice(untouched.length - removableCount);
      const kept = groups.filter((group) => !removed.includes(group));
      if (removed.length) this.#setListItems(section, kept);
    }
  }

  confirmExamples() {
    for (const field of this.#listActiveFields()) field.setExample(false);
  }

  /** Returns "all", "mixed" or "none": see examples.js. */
  getExampleStatus() {
    const fields = this.listActiveGroups()
      .filter(({ section }) => section !== NOTE_SECTION)
      .flatMap((group) => group.fields);
    if (!fields.some((field) => field.isExample)) return "none";
    return fields.some(hasUserValue) ? "mixed" : "all";
  }

  #listGroups() {
    return [...this.#rendered.values()].flatMap(({ groups }) => groups);
  }

  listActiveGroups() {
    return this.#listGroups().filter((group) => !group.isDisabled);
  }

  #listActiveFields() {
    return this.listActiveGroups().flatMap((group) => group.fields);
  }

  /** Returns {values, exampleNames}: each field's text by name, and the unconfirmed names. */
  getInputs() {
    return collectInputs(this.#listActiveFields());
  }

  /** Returns the request body. Throws RequestError if a field's text is invalid. */
  buildRequest() {
    const request = {};
    const details = [];
    const isMixed = this.getExampleStatus() === "mixed";
    for (const { section, prefix, fields } of this.listActiveGroups()) {
      if (section === NOTE_SECTION || (section.isCodeInput && isMixed)) continue;
      if (section.list || section.optional) ensureParent(request, prefix);
      for (const field of fields) {
        const { value, error } = field.read();
        if (error) details.push({ field: field.name, msg: error });
        if (value !== undefined)
          ensureParent(request, field.name)[field.name.split(".").pop()] = value;
      }
    }
    if (details.length) throw new RequestError(details);
    return request;
  }

  /** Shows each {field, msg, severity} of `details` beside its field, and returns them all as sentences. */
  showDetails(details, defaultSeverity) {
    const groups = this.#listGroups();
    const fields = groups.flatMap((group) => group.fields);
    const messages = new Map(fields.map((field) => [field, new Set()]));
    const invalidFields = new Set();
    const lines = details.map(({ field: name, msg, severity = defaultSeverity }) => {
      const field = fields.find(({ names }) => names.includes(name));
      if (!field) return formatMessage(msg);
      const text = field.formatFieldMessage(msg);
      messages.get(field).add(text);
      if (severity === "error") {
        invalidFields.add(field);
        expandSection(field.element);
      }
      const group = groups.find((candidate) => candidate.fields.includes(field));
      const { list, prefix, optional } = group.section;
      const groupLabel = list || (prefix && !optional) ? `${group.title}, ` : "";
      return `${groupLabel}${field.label}: ${text}`;
    });
    for (const [field, texts] of messages) {
      field.setMessage([...texts].join(" "), invalidFields.has(field) ? "error" : "warning");
    }
    return lines;
  }

  /** Returns [{title, isNote, rows: [[label, value]]}] of the non-empty fields that match. */
  summarise(isIncluded = () => true) {
    const groups = this.listActiveGroups().map(({ section, title, fields }) => ({
      title,
      isNote: section === NOTE_SECTION,
      // Code inputs that hold only defaults were not used.
      rows: (section.isCodeInput && !fields.some(hasValue) ? [] : fields)
        .filter(isIncluded)
        .map((field) => [field.label, field.formatForNote()])
        .filter(([, value]) => value),
    }));
    return groups.filter((group) => group.rows.length);
  }
}

const hasValue = (field) => field.hasValue();
const hasUserValue = (field) => field.hasValue() && !field.isExample;
const getElements = (group) => group.fields.map((field) => field.element);
const getMaxItems = ({ list }, source) =>
  list.maxItems ?? source.getSchema(list.name).maxItems ?? Number.POSITIVE_INFINITY;

function collectInputs(fields) {
  return {
    values: Object.fromEntries(fields.map(({ name, text }) => [name, text])),
    exampleNames: new Set(fields.filter((field) => field.isExample).map((field) => field.name)),
  };
}

function createGroup(section, prefix, title, source) {
  const fields = section.fields.map((definition) => createField(definition, prefix, source));
  return { section, prefix, title, fields };
}

/** Hides each empty field whose `visibleWith` alternative is not selected in its group. */
function updateVisibility({ section, prefix, fields }) {
  section.fields.forEach(({ visibleWith }, index) => {
    const { element, text } = fields[index];
    const isApplicable = !visibleWith || fields.some(({ name }) => name === prefix + visibleWith);
    element.hidden = !isApplicable && !text && !element.contains(document.activeElement);
  });
}

function createListGroups(section, source) {
  const { name, item, minItems = 0 } = section.list;
  const groups = [];
  for (let index = 0; index < getMaxItems(section, source); index++) {
    const prefix = `${name}.${index}.`;
    if (index >= minItems && !source.hasPrefix(prefix)) break;
    groups.push(createGroup(section, prefix, `${item} ${index + 1}`, source));
  }
  return groups;
}

/** Returns the fieldset or details element that holds a section's `body`. */
function wrapSection({ title, optional, collapsed, list }, groups, body) {
  const hasValues = groups.some(({ fields }) => list || fields.some(hasValue));
  if (collapsed) {
    return createElement("details", { open: hasValues }, createElement("summary", title), body);
  }
  if (!optional) return createElement("fieldset", createElement("legend", title), body);
  const oninput = () => {
    body.hidden = groups[0].isDisabled = !checkbox.checked;
  };
  const checkbox = createElement("input", { type: "checkbox", checked: hasValues, oninput });
  oninput();
  const legend = createElement("legend", createElement("label", checkbox, title));
  return createElement("fieldset", legend, body);
}

function expandSection(element) {
  element.closest("details")?.setAttribute("open", "");
}

/** Returns the object in `request` that holds the last segment of `path`, creating it if absent. */
function ensureParent(request, path) {
  const segments = path.split(".");
  let parent = request;
  for (const [index, segment] of segments.slice(0, -1).entries()) {
    parent[segment] ??= /^\d+$/.test(segments[index + 1]) ? [] : {};
    parent = parent[segment];
  }
  return parent;
}
