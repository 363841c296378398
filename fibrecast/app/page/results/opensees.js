// OpenSees commands with their copy buttons.

import { createCopyButton, createElement } from "../core/dom.js";

const renderCommand = (language, text) =>
  createElement(
    "div.command",
    createElement("span", language),
    createElement("code", text),
    createCopyButton(`Copy ${language}`, () => text),
  );

/** Returns the panel for a response's `opensees` material, or null if it has none. */
export const buildOpenSeesPanel = (material, caption) =>
  material && {
    key: "opensees",
    title: "OpenSees material",
    wide: true,
    body: [renderCommand("Tcl", material.tcl), renderCommand("Python", material.openseespy)],
    caption: `${caption} The units are N, mm and MPa, and the tag is 1. The stress drops to zero past the ultimate strain.`,
  };
