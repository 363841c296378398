// One labelled input. Its title, unit, limits and default come from the service's schema.
//
// A definition is a name, or {name, label, hint, options, FieldClass}, or {alternatives, label}
// for equivalent quantities, of which the user selects one. A text field may have `normalise(text)`.
// With `visibleWith: name`, an empty field is hidden unless that alternative is selected.

import { createElement, createId, patchChildren, setChildren } from "../core/dom.js";
import { parseNumber, serialiseNumber } from "../core/numbers.js";
import { capitalise, formatMessage, getFieldLabel, typesetSymbols } from "../core/text.js";

import { listAlternatives } from "./definitions.js";

const MAX_DISPLAYED_LIMIT = 1e6;

/** The initial values and schemas of a form's fields, by full path. */
export class ValueSource {
  constructor({ values, exampleNames }, getSchema) {
    this.values = new Map(Object.entries(values));
    this.exampleNames = exampleNames;
    this.getSchema = getSchema;
  }

  has(name) {
    return this.values.has(name);
  }

  hasPrefix(prefix) {
    return this.values.keys().some((name) => name.startsWith(prefix));
  }

  peek(name) {
    return this.values.get(name);
  }

  /** Returns the value of `name`, and marks it as used. */
  take(name) {
    const value = this.peek(name);
    this.values.delete(name);
    return value;
  }

  listUnusedNames() {
    return [...this.values.keys()];
  }
}

/** Base class of fields. A subclass sets `label`, then calls `createControl` and `renderLayout`. */
export class Field {
  constructor(names) {
    this.names = names;
    this.name = names[0];
    this.id = createId();
    this.hint = createElement("p.hint", { id: `${this.id}-hint` });
    this.message = createElement("p.message", { id: `${this.id}-message` });
  }

  createControl(tag, attributes, ...children) {
    const describedBy = `${this.hint.id} ${this.message.id}`;
    const commonAttributes = { id: this.id, name: this.name, "aria-describedby": describedBy };
    this.input = createElement(tag, { ...commonAttributes, ...attributes }, children);
    return this.input;
  }

  get text() {
    return this.input.value.trim();
  }

  /** Returns whether the field has a value other than the schema's default. */
  hasValue() {
    return this.text !== "" && this.text !== String(this.defaultValue);
  }

  /** Marks the value as an unconfirmed example, or as the user's. */
  setExample(isExample) {
    this.isExample = isExample;
    this.element.classList.toggle("example-value", isExample);
    this.input.ariaDescription = isExample ? "Example value" : null;
  }

  /** Returns {value}, {error}, or {} if the field is empty. */
  read() {
    return this.text ? { value: this.text } : {};
  }

  /** Returns the value for the printed note, as text or a node. */
  formatForNote() {
    return this.text;
  }

  /** Returns the display text of a service message about this field. */
  formatFieldMessage(message) {
    return formatMessage(message);
  }

  setMessage(message, severity) {
    patchChildren(this.message, typesetSymbols(message));
    this.element.dataset.severity = message ? severity : "";
    this.input.ariaInvalid = Boolean(message) && severity === "error";
  }

  renderLayout(
    className,
    control,
    caption = createElement("label", { for: this.id }, typesetSymbols(this.label)),
  ) {
    this.element = createElement(
      `div.field.${className}`,
      createElement("div.caption", caption, this.hint),
      control,
      this.message,
    );
  }
}

class NumberField extends Field {
  constructor(definition, names, source) {
    super(names);
    this.name = names.find((name) => source.has(name)) ?? names[0];
    const value = source.take(this.name) ?? source.getSchema(this.name).default ?? "";
    this.unit = createElement("span.unit", { id: `${this.id}-unit` });
    this.createControl("input", { inputmode: "decimal", autocomplete: "off", spellcheck: "false" });
    this.input.value = typeof value === "number" ? serialiseNumber(value) : value;
    this.input.setAttribute(
      "aria-describedby",
      `${this.unit.id} ${this.hint.id} ${this.message.id}`,
    );
    const selectName = (name) => this.selectAlternative(name, source.getSchema(name), definition);
    selectName(this.name);
    const inputGroup = createElement("div.input-group", this.input, this.unit);
    if (names.length === 1) {
      this.renderLayout("number", inputGroup);
      return;
    }
    const options = names.map(
      (name) => new Option(source.getSchema(name).title, name, false, name === this.name),
    );
    const oninput = (event) => selectName(event.target.value);
    this.renderLayout(
      "number",
      inputGroup,
      createElement(
        "select.alternatives",
        { "aria-label": `${definition.label} is given as`, oninput },
        options,
      ),
    );
  }

  selectAlternative(name, schema, { alternatives, label, hint }) {
    this.name = this.input.name = name;
    this.schema = schema;
    this.label = (!alternatives && label) || schema.title;
    if (alternatives) this.input.setAttribute("aria-label", this.label);
    this.unit.textContent = schema["x-unit"];
    this.input.placeholder = schema.default ?? "";
    // The first sentence of a description repeats the title and limits.
    const hintText = hint ?? schema.description?.split(". ").slice(1).join(". ");
    const limits = schema.maximum < MAX_DISPLAYED_LIMIT && `${schema.minimum} to ${schema.maximum}`;
    setChildren(
      this.hint,
      typesetSymbols([limits, hintText?.replace(/\.$/, "")].filter(Boolean).join(" · ")),
    );
  }

  read() {
    return this.text ? parseNumber(this.text, this.schema.maximum) : {};
  }

  formatForNote() {
    const value = this.read().value ?? this.schema.default;
    return value == null ? "" : `${value} ${this.unit.textContent}`.trim();
  }
}

class ChoiceField extends Field {
  constructor(definition, name, source) {
    super([name]);
    const schema = source.getSchema(name);
    const value = String(source.take(name) ?? schema.default ?? "");
    const options = new Map(
      definition.options ?? schema.enum.map((choice) => [choice, capitalise(choice)]),
    );
    // A value that is not an option, such as one from a link, is left for the service to validate.
    if (!options.has(value)) options.set(value, value || "Not given");
    this.isNumeric = ["number", "integer"].includes(schema.type);
    this.label = definition.label ?? schema.title;
    setChildren(this.hint, typesetSymbols(definition.hint));
    const items = [...options].map(
      ([choice, label]) => new Option(label, choice, false, choice === value),
    );
    this.renderLayout("choice", this.createControl("select", {}, items));
  }

  read() {
    return this.isNumeric && this.text ? parseNumber(this.text) : super.read();
  }

  formatForNote() {
    return this.text && this.input.selectedOptions[0].text;
  }
}

class CheckboxField extends Field {
  constructor(definition, name, source) {
    super([name]);
    const schema = source.getSchema(name);
    this.label = definition.label ?? schema.title;
    setChildren(
      this.hint,
      typesetSymbols(definition.hint ?? schema.description?.replace(/\.$/, "")),
    );
    const isBoolean = ["true", "false"].includes(String(source.peek(name)));
    const checked = String(isBoolean ? source.take(name) : schema.default) === "true";
    this.renderLayout("checkbox", this.createControl("input", { type: "checkbox", checked }));
  }

  get text() {
    return this.input.checked || this.defaultValue ? String(this.input.checked) : "";
  }

  read() {
    return this.hasValue() ? { value: this.input.checked } : {};
  }

  formatForNote() {
    return this.input.checked ? "Yes" : "No";
  }
}

class TextField extends Field {
  constructor(definition, name, source) {
    super([name]);
    this.label = definition.label ?? capitalise(getFieldLabel(name));
    setChildren(this.hint, typesetSymbols(definition.hint));
    this.renderLayout(
      "text",
      this.createControl("input", { value: source.take(name), autocomplete: "off" }),
    );
    this.normalise = definition.normalise ?? ((text) => text);
  }

  read() {
    return this.text ? { value: this.normalise(this.text) } : {};
  }
}

function constructField(definition, names, source) {
  const schema = source.getSchema(names[0]);
  if (definition.FieldClass) return new definition.FieldClass(definition, names[0], source);
  if (definition.options || schema.enum) return new ChoiceField(definition, names[0], source);
  if (schema.type === "boolean") return new CheckboxField(definition, names[0], source);
  if (["number", "integer"].includes(schema.type))
    return new NumberField(definition, names, source);
  return new TextField(definition, names[0], source);
}

/** Returns the field for a definition, with its initial value taken from the ValueSource. */
export function createField(nameOrDefinition, prefix, source) {
  const definition =
    typeof nameOrDefinition === "string" ? { name: nameOrDefinition } : nameOrDefinition;
  const names = listAlternatives(definition).map((name) => prefix + name);
  const field = constructField(definition, names, source);
  field.defaultValue = source.getSchema(field.name).default;
  field.setExample(source.exampleNames.has(field.name) && field.hasValue());
  return field;
}
