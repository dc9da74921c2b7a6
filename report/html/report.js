"use strict";
// Adds search, filters and sorting to a list that is complete without them.
// Recorded text is only ever read and written as text.
(() => {
  const byId = (id) => document.getElementById(id);
  const list = byId("list");
  if (!list) return;

  const rows = [...list.children].map((element) => {
    const text = (selector) => element.querySelector(selector).textContent;
    const { route, certainty, throttled, calls, interval } = element.dataset;
    const facts = [...element.querySelectorAll("dd")].map((fact) => fact.textContent);
    const row = { element, route, certainty, target: text(".target"), user: text(".user") };
    row.words = [row.target, row.user, route, ...facts].join("\n").toLowerCase();
    return { ...row, throttled: Number(throttled), calls: Number(calls), interval: Number(interval) };
  });

  const [search, route, certainty] = ["search", "route", "certainty"].map(byId);
  for (const name of [...new Set(rows.map((row) => row.route))].sort()) route.add(new Option(name, name));

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/);
    let shown = 0;
    for (const row of rows) {
      const matches =
        (!route.value || row.route === route.value) &&
        (!certainty.value || row.certainty === certainty.value) &&
        words.every((word) => row.words.includes(word));
      row.element.hidden = !matches;
      if (matches) shown++;
    }
    const count = (n) => n.toLocaleString("en");
    byId("status").textContent = shown === rows.length ? "" : `Matches: ${count(shown)} of the ${count(rows.length)} listed.`;
  }
  for (const control of [search, route, certainty]) {
    control.parentElement.hidden = false;
    control.addEventListener("input", filter);
  }

  const collator = new Intl.Collator("en", { numeric: true });
  const buttons = [...byId("columns").children].map((column) => {
    const button = document.createElement("button");
    button.textContent = column.textContent;
    button.addEventListener("click", () => sort(button, column.dataset.sort));
    column.replaceChildren(button);
    return button;
  });
  function mark(chosen, order) {
    for (const button of buttons) {
      button.dataset.order = button === chosen ? order : "";
      button.setAttribute("aria-label", `Sort by ${button.textContent}` + (button === chosen ? `, now ${order}` : ""));
    }
  }
  function sort(button, key) {
    // The first press puts the worst on top.
    const order = button.dataset.order;
    const descending = order ? order === "ascending" : key === "throttled" || key === "calls";
    const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
    const sorted = [...rows].sort((a, b) => compare(a[key], b[key]) * (descending ? -1 : 1));
    list.replaceChildren(...sorted.map((row) => row.element));
    mark(button, descending ? "descending" : "ascending");
  }
  mark(document.querySelector("[data-sort=throttled] button"), "descending");

  // A link to a sequence opens it, even if a filter has hidden it.
  function reveal(hash) {
    const row = rows.find(({ element }) => `#${element.id}` === hash);
    if (!row) return;
    if (row.element.hidden) {
      search.value = route.value = certainty.value = "";
      filter();
    }
    row.element.open = true;
  }
  byId("fix").addEventListener("click", (event) => reveal(event.target.hash));
  reveal(location.hash);
})();
