// The service's OpenAPI schema (each field's title, unit and limits) and its model cards.

import { getJson } from "./api.js";

let openapi, modelCards;
/** The first schema of each physical quantity, by field name. */
const quantities = new Map();

export async function loadSchema() {
  [openapi, modelCards] = await Promise.all([getJson("openapi.json"), getJson("models")]);
  for (const schema of Object.values(openapi.components.schemas)) {
    for (const [name, property] of Object.entries(schema.properties ?? {})) {
      const field = resolveSchema(property);
      if ("x-unit" in field && !quantities.has(name)) quantities.set(name, field);
    }
  }
}

export function getModelCard(material) {
  const card = modelCards.models.find(({ name }) => name === material);
  if (!card) throw new Error(`The server had no ${material} model when this page was loaded.`);
  return card;
}

/** Resolves to the card of a model version, which need not be the current one. */
export async function fetchModelCard({ name, version }) {
  const card = modelCards.models.find((item) => item.name === name && item.version === version);
  return card ?? getJson(`models/${name}?${new URLSearchParams({ version })}`);
}

export const getSoftwareVersion = () => openapi.info.version;
export const getFieldTitle = (name) => quantities.get(name)?.title;
export const getFieldUnit = (name) => quantities.get(name)?.["x-unit"];

function resolveSchema(schema = {}) {
  const { $ref, anyOf, ...keywords } = schema;
  if ($ref)
    return { ...keywords, ...resolveSchema(openapi.components.schemas[$ref.split("/").pop()]) };
  return anyOf
    ? { ...keywords, ...resolveSchema(anyOf.find((option) => option.type !== "null")) }
    : keywords;
}

/** Returns the schema of a request field of `route`, by a path such as "fibres.0.hooks". */
export function getFieldSchema(route, path) {
  let schema = resolveSchema(
    openapi.paths[`/${route}`].post.requestBody.content["application/json"].schema,
  );
  for (const segment of path.split("."))
    schema = resolveSchema(schema.items ?? schema.properties?.[segment]);
  return schema;
}
