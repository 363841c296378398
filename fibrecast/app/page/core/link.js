// A link is "#view?field=text&…". Browsers do not send the fragment, so no log holds inputs.

import { serialiseNumber } from "./numbers.js";

const MAX_LINK_LENGTH = 100_000;

export function parseLink(hash) {
  const [id, ...query] = hash.slice(1).split("?");
  return {
    id,
    values: query.length ? Object.fromEntries(new URLSearchParams(query.join("?"))) : null,
  };
}

/** Returns the URL of view `id` with `values`, or null if it exceeds MAX_LINK_LENGTH. */
export function buildLink(id, values) {
  const providedEntries = Object.entries(values).filter(
    ([, value]) => value != null && value !== "",
  );
  const texts = providedEntries.map(([name, value]) => [
    name,
    typeof value === "number" ? serialiseNumber(value) : value,
  ]);
  const hash = `#${id}?${new URLSearchParams(texts)}`;
  return hash.length > MAX_LINK_LENGTH ? null : new URL(hash, location.href).href;
}

/** Returns the values of `data` by path: {a: [{b: 1}]} gives {"a.0.b": 1}. */
export function flattenPaths(data, prefix = "") {
  const entries = Object.entries(data).flatMap(([name, value]) =>
    value instanceof Object
      ? Object.entries(flattenPaths(value, `${prefix}${name}.`))
      : [[prefix + name, value]],
  );
  return Object.fromEntries(entries);
}

/** Returns a form's inputs {values, exampleNames, version} from the values of a link. */
export function parseInputs({ version = "", example = "", ...values }) {
  return { values, exampleNames: new Set(example.split(" ")), version };
}

/** The inverse of `parseInputs`. `example` keeps unconfirmed example values marked in a link. */
export function serialiseInputs({ values, exampleNames, version }) {
  return { ...values, example: [...exampleNames].join(" "), version };
}
