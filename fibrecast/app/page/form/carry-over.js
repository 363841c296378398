// Carries the user's inputs between tabs: the project and author to every view, and other fields
// to the views of the same group that have a field or list of the same shared name. Example values
// are never carried.

import { listAlternatives } from "./definitions.js";
import { NOTE_SECTION } from "./form.js";

/** Each view's inputs when it was last closed, with the `revision` of that time. */
const savedInputs = new Map();
/** The latest edit of each shared name: {revision, text} for a field, {revision, values} for a list. */
const edits = new Map();
let revision = 0;

function getKey(group, view, section, name) {
  if (section === NOTE_SECTION) return name;
  const sharedName = view.getSharedName ? view.getSharedName(name) : name;
  return sharedName && `${group.id}:${sharedName}`;
}

const pickListValues = (values, { list }) =>
  Object.fromEntries(Object.entries(values).filter(([name]) => name.startsWith(`${list.name}.`)));

/** Records the edits since `restoredInputs`, which is null if the form was opened from a link. */
export function saveInputs(group, form, restoredInputs, version) {
  const { view } = form;
  const inputs = form.getInputs();
  const isEdited = (name) =>
    !restoredInputs ||
    restoredInputs.values[name] !== inputs.values[name] ||
    restoredInputs.exampleNames.has(name);
  const isWholeExample = form.getExampleStatus() === "all";
  revision += 1;
  savedInputs.set(view.id, { ...inputs, version, revision });
  for (const { section, fields } of form.listActiveGroups()) {
    if (isWholeExample && section !== NOTE_SECTION) continue;
    for (const { name, text, isExample } of fields) {
      const key = getKey(group, view, section, name);
      // A link without a project does not erase the project entered earlier.
      const isAbsentNote = section === NOTE_SECTION && !restoredInputs && !text;
      if (key && !isExample && !isAbsentNote && isEdited(name)) edits.set(key, { revision, text });
    }
  }
  for (const section of view.sections.filter(({ list }) => list && !isWholeExample)) {
    const values = pickListValues(inputs.values, section);
    const names = Object.keys({
      ...values,
      ...pickListValues(restoredInputs?.values ?? {}, section),
    });
    const key = getKey(group, view, section, section.list.name);
    if (key && names.some(isEdited) && !names.some((name) => inputs.exampleNames.has(name))) {
      edits.set(key, { revision, values });
    }
  }
}

/** Returns the view's saved inputs, or its example, updated with later edits in other views. */
export function restoreInputs(group, view) {
  const example = { values: view.example, exampleNames: Object.keys(view.example) };
  const saved = savedInputs.get(view.id) ?? { ...example, version: "", revision: 0 };
  const values = { ...saved.values };
  const exampleNames = new Set(saved.exampleNames);
  let hasCarriedValues = false;

  function findEdit(section, name) {
    const edit = edits.get(getKey(group, view, section, name));
    return edit?.revision > saved.revision ? [{ ...edit, name }] : [];
  }

  function replaceValues(section, oldNames, newValues) {
    for (const name of oldNames) {
      delete values[name];
      exampleNames.delete(name);
    }
    Object.assign(values, newValues);
    hasCarriedValues ||= section !== NOTE_SECTION;
  }

  for (const section of [...view.sections, NOTE_SECTION]) {
    const { list, prefix = "", fields } = section;
    const [listEdit] = list ? findEdit(section, list.name) : [];
    if (listEdit) {
      replaceValues(section, Object.keys(pickListValues(values, section)), listEdit.values);
      continue;
    }
    // In a list, only the first item can stand for another view's fields.
    const fieldPrefix = list ? `${list.name}.0.` : prefix;
    for (const definition of fields) {
      const names = listAlternatives(definition).map((name) => fieldPrefix + name);
      const [edit] = names
        .flatMap((name) => findEdit(section, name))
        .sort((a, b) => b.revision - a.revision);
      if (edit) replaceValues(section, names, edit.text ? { [edit.name]: edit.text } : {});
    }
  }
  return { values, exampleNames, version: saved.version, hasCarriedValues };
}
