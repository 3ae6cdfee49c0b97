// Making elements. Strings become text nodes, so a name is never markup.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} className
 * @param {(event: MouseEvent) => void} press
 * @param {...(Node | string)} children
 */
export function button(className, press, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", press);
  return made;
}

/** @param {KeyboardEvent} event Such a key is the browser's, as Alt+Left is. */
export const isShortcut = (event) => event.altKey || event.ctrlKey || event.metaKey;

/**
 * A name that shortens in the middle, since paths and C++ names differ at their ends.
 * @param {string} name
 */
export function nameLabel(name) {
  const end = name.slice(-64);
  const [tail] = /[/\\][^/\\]{10,28}$/u.exec(end) ?? /.{0,16}$/su.exec(end) ?? [""];
  const label = element("span", "label", element("span", "head", name.slice(0, name.length - tail.length)), element("span", "tail", tail));
  label.title = name;
  return label;
}

/**
 * A table that grows by a button. Its last column is a name.
 * @template T
 * @param {string[]} headings
 * @param {T[]} items
 * @param {(item: T) => (Node | string)[]} cells
 * @param {number} first How many rows it has at first.
 */
export function growingTable(headings, items, cells, first) {
  const MORE = 200;
  /** @type {(tag: string, contents: (Node | string)[]) => HTMLElement} */
  const row = (tag, contents) => element("tr", "", ...contents.map((it, index) => element(tag, index === contents.length - 1 ? "name" : "", it)));
  const body = element("tbody", "");
  const more = button("more", () => grow(MORE)?.querySelector("button")?.focus());
  /** @param {number} count */
  function grow(count) {
    const shown = body.childElementCount;
    const rows = items.slice(shown, shown + count).map((item) => row("td", cells(item)));
    body.append(...rows);
    more.textContent = `Show more (${items.length - body.childElementCount} left)`;
    more.hidden = body.childElementCount === items.length;
    return rows[0];
  }
  grow(first);
  return [element("table", "list", element("thead", "", row("th", headings)), body), more];
}
