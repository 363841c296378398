// Builds the tab bar from the registry, and opens the view that the URL's fragment names.

import { Calculation } from "./core/calculation.js";
import { createElement, setChildren } from "./core/dom.js";
import { parseLink } from "./core/link.js";
import { loadSchema } from "./core/schema.js";
import { getSharedState } from "./core/shared-state.js";
import { GROUPS } from "./registry.js";
import { renderNotice } from "./results/notices.js";

const ENTRIES = GROUPS.flatMap((group) => group.views.map((view) => ({ group, view })));
const main = document.querySelector("main");
let closeView = () => {};

function renderTabGroup({ label, views }) {
  const tabs = views.map(({ id, tabLabel }) => createElement("a", { href: `#${id}` }, tabLabel));
  return createElement(
    "div",
    { role: "group", "aria-label": label },
    createElement("span", { "aria-hidden": "true" }, label),
    createElement("div.tabs", tabs),
  );
}

/** A phone shows one group's tabs at a time, and these links switch between the groups. */
const renderGroupLink = ({ id, label, views }) =>
  createElement("a", { href: `#${views[0].id}`, "data-group": id }, label);

function loadStylesheet(href) {
  return new Promise((onload, reject) => {
    const onerror = () => reject(new Error(`The stylesheet ${href} did not load.`));
    document.head.append(createElement("link", { rel: "stylesheet", href, onload, onerror }));
  });
}

function openView() {
  closeView();
  const { id, values } = parseLink(location.hash);
  const { group, view } = ENTRIES.find((entry) => entry.view.id === id) ?? ENTRIES[0];
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === `#${view.id}` ? "page" : null;
  }
  for (const link of document.querySelectorAll(".group-switcher a")) {
    link.ariaCurrent = link.dataset.group === group.id ? "true" : null;
  }
  document.querySelector("nav [aria-current]").scrollIntoView({ inline: "center" });
  document.title = `${view.tabLabel} · fibrecast`;
  main.dataset.view = view.id;
  scrollTo(0, 0);
  if (view.mount) {
    closeView = view.mount(main, { values, state: getSharedState(group.id) });
    return;
  }
  const calculation = new Calculation(main, group, view, values);
  closeView = () => calculation.close();
}

async function startPage() {
  const stylesheets = new Set(ENTRIES.flatMap(({ view }) => view.stylesheets ?? []));
  try {
    // The font is loaded first, because a canvas is not redrawn when a font arrives.
    await Promise.all([
      loadSchema(),
      document.fonts.load("12px Inter", "fε"),
      ...stylesheets.values().map(loadStylesheet),
    ]);
  } catch (error) {
    const action = createElement("button", { onclick: startPage }, "Try again");
    const notice = renderNotice({ severity: "error", title: error.message, action });
    setChildren(main, createElement("div", { role: "alert" }, notice));
    return;
  }
  addEventListener("hashchange", openView);
  openView();
}

// By default, a file dropped outside a drop zone replaces the page.
for (const eventName of ["dragover", "drop"]) {
  addEventListener(eventName, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}
setChildren(document.querySelector("nav"), GROUPS.map(renderTabGroup));
setChildren(document.querySelector(".group-switcher"), GROUPS.map(renderGroupLink));
startPage();
