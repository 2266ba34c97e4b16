// Building elements. Strings always become text, never markup.

export const byId = (id) => document.getElementById(id);

export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/** Replaces the children. Lists are flattened, and null and false are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export function chip({ name, path, colour }, extraClass = "") {
  return el("span", { class: `chip c${colour} ${extraClass}`, title: path, dir: "auto" }, name);
}

/** What a `json_script` tag holds. */
export const pageData = (id) => JSON.parse(byId(id).textContent);
export const number = (n) => n.toLocaleString("en");
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;
export const percent = (share) => `${Math.round(share * 100)}%`;

/** As `toast`, for the end of work that the user may have looked away from. It stays until closed. */
export function announce(text, kind) {
  const close = el("button", { type: "button", class: "quiet small", onclick: () => notice.remove() }, "Close");
  const notice = el("div", { class: `notice ${kind} row between outcome` }, el("span", { dir: "auto" }, text), close);
  byId("toasts").append(notice);
}

export function toast(text, kind = "") {
  const notice = el("div", { class: `notice ${kind}` }, text);
  byId("toasts").append(notice);
  setTimeout(() => notice.remove(), kind === "bad" ? 8000 : 3000);
}
