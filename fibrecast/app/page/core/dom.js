// DOM construction. Strings always become text nodes, so user input is never parsed as markup.

function populateElement(element, selector, parts) {
  element.classList.add(...selector.split(".").slice(1));
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false)
      element.setAttribute(name, value === true ? "" : value);
  }
  return setChildren(element, parts);
}

const flattenChildren = (children) =>
  children.flat(Infinity).filter((child) => child || child === 0);

/** Replaces an element's children. Arrays are flattened, and null and false left out. */
export function setChildren(element, ...children) {
  element.replaceChildren(...flattenChildren(children));
  return element;
}

/** Like `setChildren`, but keeps unchanged nodes to reduce layout work. */
export function patchChildren(element, ...children) {
  const expectedNodes = flattenChildren(children).map((child) =>
    child instanceof Node ? child : new Text(child),
  );
  while (element.childNodes.length > expectedNodes.length) element.lastChild.remove();
  expectedNodes.forEach((node, index) => {
    const currentNode = element.childNodes[index];
    if (!currentNode) element.append(node);
    // Equal buttons may have different listeners, so they are always replaced.
    else if (node.nodeName === "BUTTON" || !currentNode.cloneNode().isEqualNode(node.cloneNode()))
      currentNode.replaceWith(node);
    else if (node instanceof Element) patchChildren(currentNode, [...node.childNodes]);
  });
  return element;
}

/** createElement("p.hint", {id: "a", onclick}, "text", child); the attributes are optional. */
export function createElement(selector, ...parts) {
  return populateElement(document.createElement(selector.split(".")[0]), selector, parts);
}

export function createSvgElement(selector, ...parts) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", selector.split(".")[0]);
  return populateElement(element, selector, parts);
}

let idCount = 0;
export const createId = () => `element-${++idCount}`;

/** Returns a button that copies `getText()`, or shows it if the clipboard is unavailable. */
export function createCopyButton(label, getText) {
  async function copyText() {
    try {
      await navigator.clipboard.writeText(getText());
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = label), 1500);
    } catch {
      prompt("Copy this text:", getText());
    }
  }
  const button = createElement(
    "button.screen-only",
    { type: "button", "aria-live": "polite", onclick: copyText },
    label,
  );
  return button;
}

/**
 * Returns a label that passes dropped or selected files to `onFiles`, as separate arguments.
 * `options` is {compact, multiple}.
 */
export function createDropZone({ compact, multiple }, onFiles, ...content) {
  function acceptFiles(files) {
    dropZone.classList.remove("drag-over");
    if (files.length > 1 && !multiple) alert("Drop one file at a time.");
    else if (files.length) onFiles(...files);
    input.value = "";
  }
  const onchange = () => acceptFiles(input.files);
  const input = createElement("input.visually-hidden", { type: "file", multiple, onchange });
  const listeners = {
    ondragover: () => dropZone.classList.add("drag-over"),
    ondragleave: () => dropZone.classList.remove("drag-over"),
    ondrop: (event) => acceptFiles(event.dataTransfer.files),
  };
  const dropZone = createElement(
    `label.drop-zone${compact ? ".compact" : ""}`,
    listeners,
    input,
    content,
  );
  return dropZone;
}

/** Shows `content` in a modal dialog, and resolves to whether the user submitted it. */
export function showDialog(title, submitLabel, content) {
  const actions = createElement(
    "div.actions",
    createElement("button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
    createElement("button.primary", { value: "submit" }, submitLabel),
  );
  const form = createElement(
    "form",
    { method: "dialog" },
    createElement("h2", title),
    content,
    actions,
  );
  const dialog = createElement("dialog.screen-only", { "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "submit");
    };
  });
}
