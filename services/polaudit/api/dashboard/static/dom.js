// A small virtual DOM. Nodes are updated in place, so focus, scrolling and selected text outlive
// each refresh. A string only ever becomes a text node; false, null and undefined are left out.

const SVG = "http://www.w3.org/2000/svg";
const LIVE_PROPERTIES = ["value", "checked", "defaultValue"]; // the user changes the first two
const described = new WeakMap();

const isProps = (value) => value?.constructor === Object && !value.tag;

/** Describes an element: `h("p.hint", {title}, ...children)`. The props are optional. */
export function h(selector, ...children) {
  const props = isProps(children[0]) ? children.shift() : {};
  const [tag, ...classes] = selector.split(".");
  const names = [...classes, props.class].filter(Boolean).join(" ");
  return { tag, props: { ...props, class: names || null }, children };
}

/** Makes `children` the content of `parent`. A child is known by its `key`, or its place. */
export function render(parent, children) {
  const spare = new Map([...parent.childNodes].map((node) => [described.get(node)?.key, node]));
  const wanted = flatten(children, "").map(([key, child]) => {
    const node = spare.get(key) ?? create(parent, child);
    spare.delete(key);
    return [node, key, child];
  });
  for (const node of spare.values()) node.remove();
  let next = parent.firstChild;
  for (const [node, key, child] of wanted) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
    update(node, child);
    described.set(node, { key, props: child.props });
  }
}

function flatten(child, place) {
  if (Array.isArray(child)) return child.flatMap((one, at) => flatten(one, `${place}.${at}`));
  if (child === false || child == null || child === "") return [];
  const key = child.props?.key;
  return [[`${child.tag} ${key === undefined ? place : `=${key}`}`, child]];
}

function create(parent, { tag }) {
  if (!tag) return document.createTextNode("");
  const drawn = tag === "svg" || parent.namespaceURI === SVG;
  return drawn ? document.createElementNS(SVG, tag) : document.createElement(tag);
}

function update(node, child) {
  if (!child.tag) {
    if (node.data !== String(child)) node.data = child;
    return;
  }
  render(node, child.children); // a select needs its options before its value
  const before = described.get(node)?.props ?? {};
  for (const name of Object.keys({ ...before, ...child.props })) {
    const value = child.props[name];
    const old = LIVE_PROPERTIES.includes(name) ? node[name] : before[name];
    if (name !== "key" && value !== old) assign(node, name, value);
  }
}

function assign(node, name, value) {
  // A handler's result is dropped, because the browser takes `false` to cancel the event.
  if (name.startsWith("on")) node[name] = (event) => void value?.(event);
  else if (LIVE_PROPERTIES.includes(name)) node[name] = value;
  else if (name.startsWith("--")) node.style.setProperty(name, value);
  else if (value === false || value == null) node.removeAttribute(name);
  else node.setAttribute(name, value === true ? "" : value);
}

/** Asks for the page to be drawn again from its state. */
export const redraw = () => dispatchEvent(new Event("redraw"));

/** Changes some state, and shows the change. */
export function change(state, changes) {
  Object.assign(state, changes);
  redraw();
}
