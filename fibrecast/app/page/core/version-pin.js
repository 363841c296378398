// Shows the model version of the result, pins requests to it, and links to its accuracy report.

import { hasApiKey } from "./api.js";
import { createElement } from "./dom.js";
import { fetchModelCard } from "./schema.js";

export class VersionPin {
  /** `version` is the pinned version, or "" for the current one. */
  constructor(version, onChange) {
    this.version = version;
    this.label = createElement("span");
    // report.js reads the API key from the sessionStorage that it inherits from its opener.
    this.reportLink = createElement(
      "a",
      { target: "_blank", rel: "opener", hidden: true },
      "Accuracy",
    );
    const checkbox = createElement("input", {
      type: "checkbox",
      checked: Boolean(version),
      onchange: () => {
        this.version = checkbox.checked ? (this.model?.version ?? version) : "";
        this.show(this.model);
        onChange();
      },
    });
    const title = "A pinned link requests this version even after the model is retrained.";
    const pin = createElement("label.pin", { title }, checkbox, this.label);
    this.element = createElement("div.model", pin, this.reportLink);
    this.show();
  }

  /** `model` is the {name, version} of the result, if it used a model. */
  show(model) {
    const hasChanged = model?.version !== this.model?.version;
    this.model = model;
    this.element.hidden = !(this.version || model);
    this.label.textContent = this.version
      ? `Pinned to model ${this.version}`
      : `Pin model ${model?.version}`;
    if (hasChanged) this.updateReportLink(model);
  }

  async updateReportLink(model) {
    this.reportLink.hidden = true;
    // Without the card there is no link; the calculation reports any connection error itself.
    const card = model && (await fetchModelCard(model).catch(() => null));
    if (!card?.report || card.version !== this.model?.version) return;
    const query = new URLSearchParams({ model: card.name, version: card.version });
    this.reportLink.href = hasApiKey() ? `page/report.html?${query}` : `.${card.report}`;
    this.reportLink.hidden = false;
  }
}
