// A calculation view: a form, the requests that follow each edit, the results and the note.
//
// A view is {id, tabLabel, route, title, subtitle, sections, example, calculate}, and may have:
//   getSchemaPath(name)  the path of a form field in the schema of `route`, if it differs
//   getSharedName(name)  the name under which a field is carried to other tabs; null for none
//   isCodeCalculation    true if the whole result is a code value (see form/examples.js)
//
// `calculate(request, context)` resolves to {model, headline, notices, fieldDiagnostics, panels}.
// `context` is {postRequest(route, data, query), createLink(viewId, request), state, refresh}.
// `postRequest` and `createLink` keep the pinned version; `refresh` recalculates. An action that
// stores or exports the inputs first awaits `context.ensureOwnValues()`, and stops if it is false.

import { restoreInputs, saveInputs } from "../form/carry-over.js";
import {
  askToConfirmExamples,
  findInheritedExamples,
  renderExampleNotice,
} from "../form/examples.js";
import { Form } from "../form/form.js";
import { renderHeading } from "../results/components.js";
import { renderNoteFooter, renderNoteHeader } from "../results/note.js";
import { renderNotice, sortBySeverity } from "../results/notices.js";
import { Panels } from "../results/panels.js";
import { postJson, RequestError } from "./api.js";
import { createCopyButton, createElement, patchChildren, setChildren } from "./dom.js";
import { buildLink, flattenPaths, parseInputs, serialiseInputs } from "./link.js";
import { getSharedState } from "./shared-state.js";
import { formatMessage } from "./text.js";
import { VersionPin } from "./version-pin.js";

// Safari limits the rate of history.replaceState calls.
const URL_UPDATE_DELAY_MS = 350;
// A response usually arrives within this delay, so the result does not flicker during typing.
const FADE_DELAY_MS = 200;
const MAX_UNUSED_NAMES_LENGTH = 300;
const MAX_STATUS_TITLE_COUNT = 2;
const STATUS_PREFIXES = { all: "Example: ", mixed: "With example values: ", none: "" };

export class Calculation {
  /** `linkValues` are the values in the URL, or null to restore the user's earlier inputs. */
  constructor(main, group, view, linkValues) {
    this.group = group;
    this.view = view;
    this.state = getSharedState(group.id);
    const inputs = linkValues ? parseInputs(linkValues) : restoreInputs(group, view);
    this.form = new Form(view, inputs, () => this.recalculate());
    this.restoredInputs = linkValues ? null : this.form.getInputs();
    if (inputs.hasCarriedValues) this.form.discardExamples();
    this.pin = new VersionPin(inputs.version, () => this.recalculate());
    this.panels = new Panels();
    setChildren(main, this.renderLayout());
    this.recalculate();
  }

  renderLayout() {
    this.notices = createElement("div.notices");
    this.banners = createElement("div.notices");
    this.blockingNotices = createElement("div.blocking-notices");
    this.noteHeader = createElement("div.print-only");
    this.noteFooter = createElement("div.print-only");
    this.resultsBody = createElement(
      "div.results-body",
      this.notices,
      this.noteHeader,
      this.panels.element,
      this.noteFooter,
    );
    this.results = createElement(
      "section.results",
      { "aria-label": "Results", tabindex: -1 },
      this.blockingNotices,
      renderUnusedNotice(this.form.unusedNames),
      this.banners,
      this.resultsBody,
    );
    this.status = createElement("span", { role: "status" });
    const onclick = () => this.scrollToResults();
    const statusBar = createElement("button.status-bar", { onclick }, this.status);
    this.observer = new IntersectionObserver((entries) =>
      statusBar.classList.toggle("notices-offscreen", !entries.at(-1).isIntersecting),
    );
    this.observer.observe(this.notices);
    this.element = createElement(
      "div.calculation",
      this.renderHeading(),
      statusBar,
      this.form.element,
      this.results,
    );
    return this.element;
  }

  renderHeading() {
    const { id, title, subtitle, example } = this.view;
    const exampleInputs = { values: example, exampleNames: new Set(Object.keys(example)) };
    const exampleLink = buildLink(id, serialiseInputs(exampleInputs));
    this.copyButton = createCopyButton("Copy link", () => this.buildOwnLink());
    const onclick = () => this.printNote();
    this.printButton = createElement("button.primary", { onclick }, "Print calculation note");
    const label = createElement("p.print-only.note-label", "fibrecast · calculation note");
    const link = createElement("a", { href: exampleLink }, "Example");
    const actions = createElement(
      "div.actions",
      this.pin.element,
      link,
      this.copyButton,
      this.printButton,
    );
    return renderHeading({ title, subtitle, actions, label });
  }

  scrollToResults() {
    this.results.focus({ preventScroll: true });
    this.results.scrollIntoView();
  }

  buildOwnLink(version = this.pin.version) {
    return buildLink(this.view.id, serialiseInputs({ ...this.form.getInputs(), version }));
  }

  /** Cancels pending work, and saves the inputs for this view and the group's other views. */
  close() {
    this.abortController.abort();
    this.observer.disconnect();
    clearTimeout(this.urlTimer);
    this.panels.show([]);
    saveInputs(this.group, this.form, this.restoredInputs, this.pin.version);
  }

  confirmExamples() {
    this.form.confirmExamples();
    return this.recalculate();
  }

  /** Asks the user to confirm any example values. Resolves to whether a result without any is shown. */
  async ensureOwnValues(submitLabel) {
    if (this.form.getExampleStatus() === "none") return true;
    if (!(await askToConfirmExamples(this.form, submitLabel))) return false;
    await this.confirmExamples();
    return this.element.dataset.state === "current";
  }

  async printNote() {
    if (await this.ensureOwnValues("Confirm and print")) print();
  }

  createContext(signal) {
    const { version } = this.pin;
    return {
      state: this.state,
      refresh: () => this.recalculate(),
      ensureOwnValues: () => this.ensureOwnValues("Confirm and continue"),
      postRequest: (route, data, query) =>
        postJson(route, data, { signal, query: { version, ...query } }),
      createLink: (viewId, request) => {
        const values = flattenPaths(request);
        const exampleNames = findInheritedExamples(this.form, values);
        return buildLink(viewId, serialiseInputs({ values, exampleNames, version }));
      },
    };
  }

  async recalculate() {
    this.abortController?.abort();
    this.abortController = new AbortController();
    const { signal } = this.abortController;
    const context = this.createContext(signal);
    const exampleStatus = this.form.getExampleStatus();
    this.element.dataset.example = exampleStatus;
    this.setState("pending");
    this.scheduleUrlUpdate();
    patchChildren(
      this.banners,
      renderExampleNotice(this.form, () => this.confirmExamples()),
      this.group.renderBanner?.(context),
    );
    try {
      const request = this.form.buildRequest();
      if (exampleStatus === "mixed" && this.view.isCodeCalculation) {
        this.form.showDetails([], "error");
        this.withholdResult("warning", "No result until the example values are confirmed");
        return;
      }
      const result = await this.view.calculate(request, context);
      if (!signal.aborted) this.showResult(result, exampleStatus);
    } catch (error) {
      if (!signal.aborted) this.showError(error);
    }
  }

  showResult({ model, headline, notices, panels, fieldDiagnostics = [] }, exampleStatus) {
    this.form.showDetails(fieldDiagnostics, "warning");
    this.pin.show(model);
    setChildren(this.blockingNotices);
    patchChildren(this.notices, notices.filter(Boolean).map(renderNotice));
    const isShown = (panel) => panel && !(panel.isCodeValue && exampleStatus === "mixed");
    this.panels.show(panels.filter(isShown));
    const hasNote = exampleStatus === "none";
    patchChildren(this.noteHeader, hasNote && renderNoteHeader(this.form.summarise(), model));
    patchChildren(
      this.noteFooter,
      hasNote && renderNoteFooter(model, this.buildOwnLink(model?.version)),
    );
    const problems = sortBySeverity(notices).filter(({ severity }) =>
      ["error", "warning"].includes(severity),
    );
    const titles = problems.slice(0, MAX_STATUS_TITLE_COUNT).map(({ title }) => title);
    this.status.textContent = STATUS_PREFIXES[exampleStatus] + [...titles, headline].join(". ");
    this.element.dataset.severity = problems[0]?.severity ?? "success";
    this.setState("current");
  }

  showError(error) {
    const isRejection = error instanceof RequestError;
    const fieldLines = this.form.showDetails(isRejection ? error.details : [], "error");
    const lines = isRejection ? fieldLines : [formatMessage(error.message)];
    const title = isRejection ? "No result: an input is invalid" : "No result for these inputs";
    const onclick = () => this.recalculate();
    const action = !isRejection && createElement("button.screen-only", { onclick }, "Try again");
    const notice = renderNotice({ severity: "error", title, lines, action });
    this.withholdResult("error", `${title}. ${lines[0]}`, notice);
  }

  withholdResult(severity, statusText, notice) {
    setChildren(this.blockingNotices, notice);
    this.status.textContent = statusText;
    this.element.dataset.severity = severity;
    this.setState("stale");
  }

  /** `state` is "pending", "current" or "stale". */
  setState(state) {
    // A withheld result stays withheld until a new one is shown.
    const isWithheld = state === "stale" || (state === "pending" && this.resultsBody.inert);
    this.element.dataset.state = state;
    this.resultsBody.inert = isWithheld;
    this.resultsBody.ariaBusy = state === "pending";
    const setOutdated = (isOutdated) => {
      this.element.classList.toggle("outdated", isOutdated);
      this.printButton.disabled = isOutdated;
    };
    if (state === "pending") {
      this.fadeTimer ??= setTimeout(setOutdated, FADE_DELAY_MS, true);
      return;
    }
    clearTimeout(this.fadeTimer);
    this.fadeTimer = null;
    setOutdated(isWithheld);
  }

  scheduleUrlUpdate() {
    const link = this.buildOwnLink();
    this.copyButton.disabled = !link;
    this.copyButton.title = link ? "" : "These inputs are too long for a link.";
    clearTimeout(this.urlTimer);
    const { hash } = location;
    const updateUrl = () =>
      hash === location.hash && history.replaceState(null, "", link ?? `#${this.view.id}`);
    this.urlTimer = setTimeout(updateUrl, URL_UPDATE_DELAY_MS);
  }
}

function renderUnusedNotice(names) {
  const list = names.join(", ").slice(0, MAX_UNUSED_NAMES_LENGTH);
  const lines = [`This calculation has no field for: ${list}`];
  return (
    names.length > 0 &&
    renderNotice({ severity: "warning", title: "Part of the link was not used", lines })
  );
}
