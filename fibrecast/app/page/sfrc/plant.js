// The plant view: a log's classes, alarms and control charts. Loading a log puts it in use.

import { listErrorLines, postJson, sendRequest } from "../core/api.js";
import { createDropZone, createElement, patchChildren, setChildren } from "../core/dom.js";
import { downloadCsv, downloadResponse } from "../core/download.js";
import { formatCount, formatFixed, formatRoundedDown, formatSigned } from "../core/numbers.js";
import { formatMessage } from "../core/text.js";
import { MAPPING_STYLESHEET, MappingEditor } from "../mapping/mapping-editor.js";
import { renderBadge, renderHeading, renderTable, renderUserText } from "../results/components.js";
import {
  buildDiagnosticNotices,
  buildNotice,
  listAssumptions,
  listMessages,
  renderNotice,
} from "../results/notices.js";
import { Panels } from "../results/panels.js";
import { buildAssumptionsPanel } from "../results/prediction-panels.js";
import { buildControlPanels, SYMBOLS } from "./control-chart.js";
import { TARGET_CLASS } from "./fields.js";
import {
  buildPlantTestsPanel,
  getPlantSource,
  removePlantTests,
  renderPlantBanner,
  storePlantTests,
} from "./plant-store.js";

const ROUTE = "sfrc/plant";
const ALERT_TITLES = {
  strength_dropped: "Strength has dropped",
  target_missed: "A target is missed",
};
const TEMPLATE_HEADER = [
  ...["date", "mix", "target_class", "fck_mpa", "fibre_length_mm", "aspect_ratio", "hooks"],
  ...["fibre_strength_mpa", "dosage_kg_m3", "fl_mpa", "fr1_mpa", "fr2_mpa", "fr3_mpa", "fr4_mpa"],
];
const PASTED_NAME = "Pasted cells";
// A progress callback lifts the client's timeout, which a large upload could exceed.
const UPLOAD_OPTIONS = { onProgress: () => {} };

// {file, query, response}. Only its plant tests survive a reload, in the shared state.
let loadedLog = null;
// The [file, name] that `editor` corrects. Both are kept while other views are open.
let lastUpload = null;
const editor = new MappingEditor();
editor.element.classList.add("panel");

function renderPeriodRow(mix, period, isLatest, selectMix) {
  const onclick = () => selectMix(mix);
  const { margin_mpa, target_met } = period;
  return [
    isLatest ? "" : createElement("button.mix-button", { onclick }, renderUserText(mix.label)),
    isLatest ? `From ${period.first_date}` : "Overall",
    createElement(
      isLatest === (mix.basis === "latest") ? "strong" : "span",
      { title: period.reason },
      period.mc2010_class ?? "None",
    ),
    mix.target ? [`${mix.target_class ?? ""} `, renderBadge(target_met)] : "–",
    margin_mpa === null ? "–" : formatSigned(Math.floor(100 * margin_mpa + 1e-7) / 100, 2),
    period.n_beams,
    formatRoundedDown(period.fr1k_mpa),
    formatRoundedDown(period.fr3k_mpa),
    formatFixed(period.beam_cov, 2),
  ];
}

function buildMixesPanel({ mixes }, selectMix) {
  const rows = mixes.flatMap((mix) => [
    renderPeriodRow(mix, mix.overall, false, selectMix),
    mix.latest.n_series < mix.n_series && renderPeriodRow(mix, mix.latest, true, selectMix),
  ]);
  const headings = [
    "<Mix",
    "<Results",
    "Class",
    "Target",
    "Margin|MPa",
    "Beams",
    "fR1k|MPa",
    "fR3k|MPa",
    "CoV",
  ];
  return {
    key: "mixes",
    title: "Mixes",
    wide: true,
    body: renderTable(headings, rows),
    caption:
      "The class in bold applies: after a change, that of the latest results. Select a mix for its charts.",
  };
}

function buildChangesPanel({ alarms, rises }) {
  const rows = [...alarms, ...rises]
    .sort((a, b) => b.date.localeCompare(a.date))
    .map((change) => [
      change.date,
      alarms.includes(change) ? renderBadge(false, "Alarm") : renderBadge(null, "Rise"),
      renderUserText(change.mixes.join(", ")),
      SYMBOLS[change.strength],
      `${formatSigned(change.change_pct, 0)}%`,
      change.since,
    ]);
  return {
    key: "alarms",
    title: "Detected changes",
    wide: true,
    body: rows.length
      ? renderTable(["<Date", "<Signal", "<Mix", "<Strength", "Change", "Since"], rows)
      : createElement("p", "No change was detected."),
  };
}

function buildLogNotices({ diagnostics }) {
  const select = (code) => ({ diagnostics: diagnostics.filter((each) => each.code === code) });
  const alerts = Object.entries(ALERT_TITLES).map(([code, title]) =>
    buildNotice("error", title, listMessages(select(code), "warning")),
  );
  const others = { diagnostics: diagnostics.filter(({ code }) => !(code in ALERT_TITLES)) };
  return [
    ...alerts,
    !alerts.some(Boolean) && { severity: "success", title: "No alarm in the latest results" },
    ...buildDiagnosticNotices(others),
  ];
}

class PlantView {
  constructor(main, state) {
    this.state = state;
    this.panels = new Panels();
    editor.onChange = () => this.loadLog(...lastUpload);
    this.notices = createElement("div.notices", { role: "status" });
    const onclick = () => this.downloadReport();
    this.reportButton = createElement("button.primary", { onclick }, "Download the report");
    const downloadTemplate = () => downloadCsv([TEMPLATE_HEADER], "plant-log.csv");
    const templateButton = createElement(
      "button",
      { onclick: downloadTemplate },
      "Download an empty log",
    );
    this.element = createElement(
      "div.plant",
      renderHeading({
        title: "Plant log",
        subtitle: "Each mix's class, alarms and control charts, from dated beams.",
        actions: createElement("div.actions", templateButton, this.reportButton),
      }),
      this.renderForm(),
      this.notices,
      this.panels.element,
      editor.element,
    );
    setChildren(main, this.element);
    this.showLog();
  }

  renderForm() {
    const loadFile = (file, name = file.name) => {
      editor.reset();
      this.loadLog(file, name);
    };
    const onsubmit = (event) => {
      event.preventDefault();
      if (this.text.value.trim()) loadFile(new Blob([this.text.value]), PASTED_NAME);
      else if (lastUpload) this.loadLog(...lastUpload);
    };
    this.text = createElement("textarea", {
      name: "log",
      "aria-label": "Pasted log",
      placeholder: "Or paste its cells",
      rows: 3,
      wrap: "off",
      spellcheck: "false",
    });
    this.targetClass = createElement("input", {
      name: "target_class",
      size: 4,
      value: loadedLog?.query.target_class,
    });
    return createElement(
      "form.panel.plant-form.screen-only",
      { onsubmit },
      createElement(
        "div.plant-sources",
        createDropZone(
          { compact: true },
          loadFile,
          createElement("strong", "Choose or drop a log"),
          createElement("small", "One beam a row: date, mix, the mix's fields and the strengths"),
        ),
        this.text,
      ),
      createElement(
        "div.plant-actions",
        createElement("label", "Target class, for mixes that have none ", this.targetClass),
        createElement("button", "Read the log"),
      ),
    );
  }

  async loadLog(file, name) {
    this.abortController?.abort();
    this.abortController = new AbortController();
    const { signal } = this.abortController;
    const readOptions = { ...UPLOAD_OPTIONS, signal, query: editor.getQuery() };
    const query = {
      ...readOptions.query,
      target_class: TARGET_CLASS.normalise(this.targetClass.value),
    };
    if (name !== PASTED_NAME) this.text.value = "";
    lastUpload = [file, name];
    this.element.dataset.state = "pending";
    // The earlier log is withdrawn first, so that a rejected update cannot leave stale tests in use.
    removePlantTests(this.state, "log");
    try {
      // A file that has no mapping is rejected by the next request, with the reason.
      const mapping = await postJson(`${ROUTE}/mapping`, file, readOptions).catch(() => null);
      signal.throwIfAborted();
      editor.show(mapping);
      const response = await postJson(ROUTE, file, { ...readOptions, query });
      loadedLog = { file, query, response };
      storePlantTests(this.state, "log", name, response);
      this.showLog();
    } catch (error) {
      if (!signal.aborted) this.showLog("The log was not read", error);
    }
  }

  async downloadReport() {
    const { file, query } = loadedLog;
    try {
      const options = { ...UPLOAD_OPTIONS, body: file, query };
      downloadResponse(await sendRequest(`${ROUTE}/report`, options));
    } catch (error) {
      this.showLog("The report was not made", error);
    }
  }

  showLog(errorTitle, error) {
    if (!getPlantSource(this.state, "log")) loadedLog = null;
    const response = loadedLog?.response;
    const notices = [
      error && {
        severity: "error",
        title: errorTitle,
        lines: listErrorLines(error).map(formatMessage),
      },
      ...(response ? buildLogNotices(response) : []),
    ];
    patchChildren(
      this.notices,
      notices.filter(Boolean).map(renderNotice),
      renderPlantBanner({
        state: this.state,
        refresh: () => this.showLog(),
        isBrief: Boolean(response),
      }),
    );
    this.reportButton.hidden = !response;
    const alarmedLabel = response?.alarms.at(-1)?.mixes[0];
    this.showPanels(
      response?.mixes.find(({ label }) => label === alarmedLabel) ?? response?.mixes[0],
    );
    this.element.dataset.state = "current";
  }

  showPanels(mix) {
    const response = loadedLog?.response;
    const selectMix = (selected) => {
      this.showPanels(selected);
      this.element.querySelector('[data-panel="chart-title"]').scrollIntoView();
    };
    const assumptions = response ? listAssumptions(response) : [];
    const logPanels = response
      ? [
          buildMixesPanel(response, selectMix),
          buildChangesPanel(response),
          {
            key: "chart-title",
            wide: true,
            body: createElement("h2", "Control charts of ", renderUserText(mix.label)),
            caption:
              `The last ${formatCount(mix.chart.dates.length, "series", "series")} of ${mix.n_series}. ` +
              "Control limits are three standard errors from the mean of each period.",
          },
          ...buildControlPanels(mix),
        ]
      : [];
    this.panels.show(
      [
        ...logPanels,
        buildPlantTestsPanel(this.state),
        assumptions.length > 0 && buildAssumptionsPanel(assumptions, true),
      ].filter(Boolean),
    );
  }

  close() {
    this.abortController?.abort();
    this.panels.show([]);
  }
}

export default {
  id: "plant",
  tabLabel: "Plant log",
  stylesheets: [import.meta.resolve("./plant.css"), MAPPING_STYLESHEET],
  mount(main, { state }) {
    const view = new PlantView(main, state);
    return () => view.close();
  },
};
