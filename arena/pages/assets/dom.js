// Making and updating elements. A string is only ever a text node or an attribute's value, so no
// agent's words can become markup.

const SVG_TAGS = new Set(["svg", "g", "path", "polyline", "polygon", "line", "circle", "rect", "text"]);

/**
 * An element: `h("a.card.wide", { href }, "text", child, [more])`. The attributes may be left out.
 * `class` may be a list, `style` is an object, `on…` are handlers, and what is false or null is
 * left out. An element whose `key` changes is made anew, which restarts its animations.
 * @param {string} selector
 * @param {...any} parts
 * @returns {any}
 */
export function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  const { class: more = [], style = {}, key, ...attributes } = parts[0]?.constructor === Object ? parts.shift() : {};
  element.classList.add(...[classes, more].flat().filter(Boolean));
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  for (const [name, value] of Object.entries({ "data-key": key, ...attributes })) {
    if (name.startsWith("on")) Object.assign(element, { [name]: value });
    else if (value === true) element.setAttribute(name, name.startsWith("aria-") ? "true" : "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...nodes(parts));
  return element;
}

/** What is absent still takes a place, so that its siblings keep theirs. */
function nodes(children) {
  const text = (child) => document.createTextNode(child === false || child == null ? "" : child);
  return children.flat(Infinity).map((child) => (child instanceof Node ? child : text(child)));
}

/**
 * Makes `parent` hold `children` by changing only what differs, so that transitions run and focus,
 * scrolling and open details stay.
 * @param {Element} parent
 * @param {...any} children
 */
export function render(parent, ...children) {
  const [present, wanted] = [[...parent.childNodes], nodes(children)];
  wanted.forEach((node, index) => (present[index] ? morph(present[index], node) : parent.append(node)));
  present.slice(wanted.length).forEach((node) => node.remove());
}

function morph(old, node) {
  if (old.nodeName !== node.nodeName || old.dataset?.key !== node.dataset?.key) return old.replaceWith(node);
  if (!(old instanceof Element)) {
    if (old.data !== node.data) old.data = node.data;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...node.getAttributeNames()])) {
    const value = node.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    // The Content-Security-Policy allows styles only through the object model.
    if (name === "style") /** @type {HTMLElement} */ (old).style.cssText = node.style.cssText;
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  Object.assign(old, { onclick: node.onclick });
  render(old, [...node.childNodes]);
}
