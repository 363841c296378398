// The batch view: uploads a table, shows how it was read, and downloads it with predictions added.

import { postJson, RequestError, sendRequest } from "../core/api.js";
import { createDropZone, createElement, setChildren } from "../core/dom.js";
import { downloadResponse } from "../core/download.js";
import { buildLink } from "../core/link.js";
import { getSharedState } from "../core/shared-state.js";
import { VersionPin } from "../core/version-pin.js";
import { MAPPING_STYLESHEET, MappingEditor } from "../mapping/mapping-editor.js";
import { renderHeading } from "../results/components.js";
import { listPlantTests, renderPlantBanner } from "../sfrc/plant-store.js";
import { createProgressPanel, renderDiagnostics, renderFailure, renderResult } from "./result.js";

const PLANT_STATE = getSharedState("sfrc");
const VIEW_ID = "batch";
const MATERIALS = {
  sfrc: { route: "sfrc/residual-strength", label: "Steel-fibre mixes", usesPlantTests: true },
  frp: { route: "frp/confinement", label: "FRP-wrapped columns" },
};

class BatchView {
  constructor({ material, version = "" }) {
    this.material = Object.hasOwn(MATERIALS, material) ? material : Object.keys(MATERIALS)[0];
    this.editor = new MappingEditor(() => this.predictFile());
    this.editor.element.classList.add("panel");
    this.result = createElement("div.batch-result", { "aria-live": "polite" });
    this.actions = createElement("div.actions");
    this.banners = createElement("div.notices");
    this.element = this.renderLayout();
    this.setPin(version);
  }

  renderLayout() {
    this.materials = createElement(
      "fieldset.materials",
      { onchange: (event) => this.selectMaterial(event.target.value) },
      createElement("legend", "Each row is one of"),
      Object.entries(MATERIALS).map(([value, { label }]) => {
        const checked = value === this.material;
        const input = createElement("input", { type: "radio", name: "material", value, checked });
        return createElement("label", input, label);
      }),
    );
    this.dropZone = createDropZone(
      {},
      (file) => this.selectFile(file),
      createElement("strong", "Drop a file here, or choose one"),
      createElement(
        "span",
        "CSV, XLSX, XLS or ODS, with your own headers, units and extra columns. The material is " +
          "detected from the headers.",
      ),
    );
    const templates = ["xlsx", "csv"].map((format) =>
      createElement(
        "button",
        { onclick: () => this.downloadTemplate(format) },
        `${format.toUpperCase()} template`,
      ),
    );
    const heading = renderHeading({
      title: "Predictions for a whole sheet",
      subtitle: "Your own table comes back with the estimates beside each row.",
      actions: this.actions,
    });
    return createElement(
      "div.batch",
      heading,
      createElement(
        "section.panel",
        this.materials,
        this.dropZone,
        createElement(
          "p.templates",
          createElement("span", "A template has the column names."),
          templates,
        ),
      ),
      this.banners,
      this.result,
      this.editor.element,
    );
  }

  setPin(version) {
    this.pin = new VersionPin(version, () => {
      this.updateUrl();
      if (this.file) this.predictFile();
    });
    setChildren(this.actions, this.pin.element);
  }

  updateUrl() {
    if (!this.element.isConnected) return;
    const { version } = this.pin;
    const link = version ? buildLink(VIEW_ID, { material: this.material, version }) : `#${VIEW_ID}`;
    history.replaceState(null, "", link);
  }

  /** A version and the corrections to the mapping belong to one material. */
  setMaterial(material) {
    this.material = material;
    this.materials.querySelector(`[value="${material}"]`).checked = true;
    this.editor.reset();
    this.setPin("");
    this.showBanners();
    this.updateUrl();
  }

  listPlantTests() {
    return MATERIALS[this.material].usesPlantTests ? listPlantTests(PLANT_STATE) : [];
  }

  showBanners() {
    const refresh = () => this.applyPlantTests();
    const isInUse = this.listPlantTests().length > 0;
    setChildren(this.banners, isInUse && renderPlantBanner({ state: PLANT_STATE, refresh }));
    this.banners.hidden = !isInUse;
  }

  /** Predicts the file again if the plant's tests have changed since it was sent. */
  applyPlantTests() {
    this.showBanners();
    if (this.file && this.sentPlantTests !== JSON.stringify(this.listPlantTests()))
      this.predictFile();
  }

  buildBody() {
    const tests = this.listPlantTests();
    this.sentPlantTests = JSON.stringify(tests);
    if (!tests.length) return this.file;
    const form = new FormData();
    form.append("plant_tests", this.sentPlantTests);
    form.append("file", this.file);
    return form;
  }

  selectMaterial(material) {
    this.setMaterial(material);
    if (this.file) this.predictFile();
  }

  selectFile(file) {
    this.file = file;
    this.dropZone.classList.add("compact");
    this.editor.reset();
    this.predictFile({ isNewFile: true });
  }

  cancelUpload() {
    this.abortController?.abort();
    setChildren(this.result);
  }

  async predictFile({ isNewFile } = {}) {
    this.cancelUpload();
    this.abortController = new AbortController();
    const { file } = this;
    const { signal } = this.abortController;
    const progress = createProgressPanel(file, () => this.cancelUpload());
    const getRoute = () => `${MATERIALS[this.material].route}/file`;
    const buildOptions = (label) => ({
      signal,
      query: { ...this.editor.getQuery(), version: this.pin.version },
      onProgress: progress.createCallback(label),
    });
    const fetchMapping = () => postJson(`${getRoute()}/mapping`, file, buildOptions("Reading"));
    setChildren(this.result, progress.element);
    let mapping = null;
    try {
      mapping = await fetchMapping();
      if (isNewFile && mapping.detected_material !== this.material) {
        this.setMaterial(mapping.detected_material);
        mapping = await fetchMapping();
      }
      this.editor.show(mapping);
      if (mapping.diagnostics.some(({ severity }) => severity === "error")) {
        setChildren(this.result, renderDiagnostics(mapping.diagnostics));
        return;
      }
      const options = { ...buildOptions("Predicting the rows of"), body: this.buildBody() };
      const request = await sendRequest(getRoute(), options);
      this.pin.show({ name: this.material, version: request.getResponseHeader("X-Model-Version") });
      setChildren(this.result, renderResult(file, request, mapping));
      if (isNewFile) this.result.querySelector(".download").focus();
    } catch (error) {
      if (signal.aborted) return;
      // Another encoding, or undoing a correction, may make the file readable.
      if (!mapping && error instanceof RequestError) this.editor.show(null);
      const title = createElement("span", `${file.name} was not predicted`);
      setChildren(this.result, renderFailure(title, error));
    } finally {
      progress.stop();
    }
  }

  async downloadTemplate(format) {
    try {
      const route = `${MATERIALS[this.material].route}/template`;
      downloadResponse(await sendRequest(route, { query: { format } }));
    } catch (error) {
      setChildren(this.result, renderFailure("No template", error));
    }
  }
}

// Outlives the tab, so that an upload continues and Back shows its result.
let view;

function mountBatch(main, { values }) {
  const isOtherPin = values?.version && values.version !== view?.pin.version;
  if (!view || isOtherPin) {
    view?.cancelUpload();
    view = new BatchView(values ?? {});
  }
  setChildren(main, view.element);
  view.updateUrl();
  view.applyPlantTests();
  return () => {};
}

export default {
  id: VIEW_ID,
  tabLabel: "Screen a sheet",
  stylesheets: [import.meta.resolve("./batch.css"), MAPPING_STYLESHEET],
  mount: mountBatch,
};
