// HTTP client. URLs are relative, so the page works behind a proxy's path prefix.

import { createElement, showDialog } from "./dom.js";

const API_KEY_STORAGE_KEY = "fibrecast-api-key";
const REQUEST_TIMEOUT_MS = 30_000;

/** A rejected request (HTTP 4xx, or invalid form text). Each of `details` is {field, msg}. */
export class RequestError extends Error {
  constructor(details) {
    super(details.map((detail) => detail.msg).join("; "));
    this.details = details;
  }
}

/** Returns the lines that describe a failed request. A detail names its field, unless it is "file". */
export const listErrorLines = (error) =>
  error.details?.map(({ field, msg }) => (field === "file" ? msg : `${field}: ${msg}`)) ?? [
    error.message,
  ];

export const hasApiKey = () => sessionStorage.getItem(API_KEY_STORAGE_KEY) !== null;

let pendingKeyPrompt = null;

async function promptForApiKey() {
  const attributes = { type: "password", autocomplete: "off", required: true, pattern: "[ -~]+" };
  const input = createElement("input", attributes);
  const isSubmitted = await showDialog("This server requires an API key", "Use this key", [
    createElement("p", "The key stays in this browser tab, and is never put in a link."),
    createElement("label", "API key", input),
    createElement("p.message", { role: "alert" }, hasApiKey() && "The server rejected that key."),
  ]);
  if (!isSubmitted) throw new Error("This server requires an API key.");
  sessionStorage.setItem(API_KEY_STORAGE_KEY, input.value.trim());
}

/** Concurrent requests that receive 401 share one prompt. */
function waitForApiKey() {
  pendingKeyPrompt ??= promptForApiKey().finally(() => {
    pendingKeyPrompt = null;
  });
  return pendingKeyPrompt;
}

// Uses XMLHttpRequest, because fetch does not report upload progress.
function sendXhr(url, { body, signal, onProgress }, key) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open(body === undefined ? "GET" : "POST", url);
    request.responseType = "arraybuffer";
    if (key) request.setRequestHeader("X-API-Key", key);
    if (typeof body === "string") request.setRequestHeader("Content-Type", "application/json");
    if (onProgress) request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    else request.timeout = REQUEST_TIMEOUT_MS;
    request.onload = () => resolve(request);
    request.onerror = request.ontimeout = () => reject(new Error("The server does not respond."));
    request.onabort = () => reject(signal?.reason);
    signal?.addEventListener("abort", () => request.abort());
    request.send(body);
  });
}

const parseJsonResponse = (request) => JSON.parse(new TextDecoder().decode(request.response));

/** Resolves to the completed XMLHttpRequest. `options.body` is JSON text, a Blob or FormData. */
export async function sendRequest(route, options = {}) {
  // An array in `options.query` becomes a repeated parameter; empty values are omitted.
  const query = new URLSearchParams(
    Object.entries(options.query ?? {}).flatMap(([name, values]) =>
      [values]
        .flat()
        .filter(Boolean)
        .map((value) => [name, value]),
    ),
  );
  const key = sessionStorage.getItem(API_KEY_STORAGE_KEY);
  const request = await sendXhr(query.size ? `${route}?${query}` : route, options, key);
  if (request.status === 401) {
    if (key === sessionStorage.getItem(API_KEY_STORAGE_KEY)) await waitForApiKey();
    return sendRequest(route, options);
  }
  if (request.status === 200) return request;
  const detail =
    request.getResponseHeader("Content-Type")?.includes("json") &&
    parseJsonResponse(request).detail;
  if (Array.isArray(detail) && request.status < 500) throw new RequestError(detail);
  throw new Error(`The request failed (HTTP ${request.status}). ${detail?.[0]?.msg ?? ""}`);
}

export const getJson = async (route) => parseJsonResponse(await sendRequest(route));

export async function postJson(route, data, options) {
  const body = data instanceof Blob || data instanceof FormData ? data : JSON.stringify(data);
  return parseJsonResponse(await sendRequest(route, { ...options, body }));
}
