// The panels of a result. Each keeps its element between redraws, so that charts are not rebuilt.
//
// A panel is {key, title, wide, chart, body, caption, csvRows, isCodeValue}; only `key` is required.
// A panel with a chart offers the chart's points as CSV; `csvRows`, header first, replaces them.

import { createElement, patchChildren } from "../core/dom.js";
import { createCsvButtons } from "../core/download.js";
import { typesetSymbols } from "../core/text.js";
import { destroyChart, drawChart, listChartRows } from "./charts.js";

const DEFERRED_DRAW_DELAY_MS = 30;

class Panel {
  constructor(key) {
    this.title = createElement("h2");
    this.canvas = createElement("canvas", { role: "img" });
    this.frame = createElement("div.chart", this.canvas);
    this.body = createElement("div.body");
    const getRows = () => this.csvRows ?? listChartRows(this.chart);
    this.csvButtons = createCsvButtons(getRows, `fibrecast-${key}.csv`);
    this.element = createElement(
      "section.panel",
      { "data-panel": key },
      createElement("header", this.title, this.csvButtons),
      this.frame,
      this.body,
    );
  }

  setContent({ title, wide, chart, body, caption, csvRows }) {
    patchChildren(this.title, typesetSymbols(title)).hidden = !title;
    this.element.classList.toggle("wide", Boolean(wide));
    this.element.classList.toggle("has-chart", Boolean(chart && body));
    this.element.classList.toggle("full-chart", Boolean(wide && chart && !body));
    this.frame.hidden = !chart;
    this.csvButtons.hidden = !(chart || csvRows);
    this.chart = chart;
    this.csvRows = csvRows;
    patchChildren(this.body, body, caption && createElement("p.caption", typesetSymbols(caption)));
  }

  /** Draws a new or visible chart immediately, and any other after the next frame. */
  scheduleDraw() {
    if (!this.chart) return;
    const { top, bottom } = this.frame.getBoundingClientRect();
    if (!this.drawnJson || (top < innerHeight && bottom > 0)) this.drawIfChanged();
    else
      requestAnimationFrame(() => setTimeout(() => this.drawIfChanged(), DEFERRED_DRAW_DELAY_MS));
  }

  drawIfChanged() {
    const chartJson = JSON.stringify(this.chart);
    if (this.chart && this.canvas.isConnected && chartJson !== this.drawnJson) {
      drawChart(this.canvas, this.chart);
    }
    this.drawnJson = chartJson;
  }
}

export class Panels {
  element = createElement("div.panels");
  #panels = new Map();

  /** Shows `contents` in order, and removes every other panel. */
  show(contents) {
    for (const [key, panel] of this.#panels) {
      if (contents.some((content) => content.key === key)) continue;
      destroyChart(panel.canvas);
      panel.element.remove();
      this.#panels.delete(key);
    }
    contents.forEach((content, index) => {
      if (!this.#panels.has(content.key)) this.#panels.set(content.key, new Panel(content.key));
      const panel = this.#panels.get(content.key);
      panel.setContent(content);
      const currentElement = this.element.children[index] ?? null;
      if (currentElement !== panel.element)
        this.element.insertBefore(panel.element, currentElement);
    });
    for (const panel of this.#panels.values()) panel.scheduleDraw();
  }
}
