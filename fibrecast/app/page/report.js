// Displays the accuracy report of `?model=…&version=…` on a server that requires an API key,
// which a plain link cannot send.

import { sendRequest } from "./core/api.js";
import { createElement, setChildren } from "./core/dom.js";

const STYLE_ELEMENT = /<style>(.*?)<\/style>/s;

async function showReport() {
  const parameters = new URLSearchParams(location.search);
  const route = `../models/${encodeURIComponent(parameters.get("model"))}/report`;
  const { response } = await sendRequest(route, { query: { version: parameters.get("version") } });
  const html = new TextDecoder().decode(response);
  // The page's Content-Security-Policy blocks <style> elements, but not constructed stylesheets.
  document.adoptedStyleSheets = [await new CSSStyleSheet().replace(STYLE_ELEMENT.exec(html)[1])];
  const report = new DOMParser().parseFromString(html.replace(STYLE_ELEMENT, ""), "text/html");
  document.title = report.title;
  document.body.replaceWith(report.body);
}

showReport().catch((error) =>
  setChildren(document.body, createElement("p", { role: "alert" }, error.message)),
);
