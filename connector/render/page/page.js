"use strict";

// Data reaches the document only as text nodes, and only one page of rows is ever in it.

const LEVELS = ["low", "medium", "high", "critical"];
const PAGE_SIZES = [15, 100, 1000];
const MAX_CHOICES = 30;
const LINES_SHOWN = 2;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const count = n => n.toLocaleString("en");

class Grid {
  constructor(root) {
    Object.assign(this, JSON.parse(root.querySelector("script").textContent));
    this.order = this.rows.slice();
    this.opened = new Set(this.rows.slice(0, 1).filter(row => row.p));
    this.root = root;
    this.body = element("tbody");
    root.append(this.controls(), element("div", {className: "scroll"}, element("table", {}, this.head(), this.body)), this.pager());
    this.filter();
  }

  controls() {
    const oninput = () => this.filter();
    this.search = element("input", {type: "search", placeholder: "Filter by any words", ariaLabel: "Filter", oninput});
    this.choices = this.columns.flatMap(({name, kind}, c) => {
      if (kind !== "level" && kind !== "word") return [];
      const values = [...new Set(this.rows.map(row => row.c[c]))].filter(value => this.pool[value]);
      if (values.length < 2 || values.length > Math.min(MAX_CHOICES, this.rows.length / 2)) return [];
      values.sort((a, b) => (kind === "level" ? -1 : 1) * compare(sortKey(kind, this.pool[a]), sortKey(kind, this.pool[b])));
      const options = values.map(value => new Option(this.pool[value], value));
      return [{c, select: element("select", {ariaLabel: name, oninput}, new Option("Any " + name, ""), ...options)}];
    });
    return element("div", {className: "controls"}, this.search, ...this.choices.map(choice => choice.select));
  }

  head() {
    this.headings = this.columns.map(({name, kind}, c) =>
      element("th", {className: kind, scope: "col"}, element("button", {onclick: () => this.sort(c)}, name)));
    return element("thead", {}, element("tr", {}, ...this.headings));
  }

  pager() {
    const turn = pages => () => this.show(this.first + pages * this.size.value);
    this.status = element("output");
    this.size = element("select", {ariaLabel: "Rows on a page", oninput: () => this.show(0)}, ...PAGE_SIZES.map(n => new Option(n + " rows", n)));
    this.previous = element("button", {onclick: turn(-1)}, "Previous");
    this.next = element("button", {onclick: turn(1)}, "Next");
    return element("div", {className: "pager"}, this.status, this.size, this.previous, this.next);
  }

  sort(c) {
    const {kind} = this.columns[c], was = this.headings[c].getAttribute("aria-sort");
    const descending = was ? was === "ascending" : kind === "number" || kind === "level";
    this.headings.forEach(heading => heading.removeAttribute("aria-sort"));
    this.headings[c].setAttribute("aria-sort", descending ? "descending" : "ascending");
    const keyed = this.rows.map(row => ({row, key: sortKey(kind, this.pool[row.c[c]])}));
    this.order = keyed.sort((a, b) => (descending ? -1 : 1) * compare(a.key, b.key)).map(({row}) => row);
    this.filter();
  }

  filter() {
    let rows = this.order;
    for (const {c, select} of this.choices.filter(choice => choice.select.value)) {
      const wanted = Number(select.value);
      rows = rows.filter(row => row.c[c] === wanted);
    }
    for (const word of this.search.value.toLowerCase().match(/\S+/g) ?? []) {
      const found = this.matcher(word);
      rows = rows.filter(row => row.c.some(found) || row.f?.some((place, i) => i % 2 && found(place)));
    }
    this.matching = rows;
    this.show(0);
  }

  // matcher tests a place in the pool.
  matcher(word) {
    this.lowered ??= this.pool.map(text => text.toLowerCase());
    const holds = this.lowered.map(text => text.includes(word));
    return place => holds[place];
  }

  find(text) {
    this.choices.forEach(choice => choice.select.value = "");
    this.search.value = text;
    this.filter();
    this.root.parentElement.scrollIntoView();
  }

  show(first) {
    const total = this.matching.length, rows = this.matching.slice(first, first + Number(this.size.value)), last = first + rows.length;
    this.first = first;
    this.body.replaceChildren(...rows.flatMap(row => this.opened.has(row) ? [this.line(row), this.detail(row)] : [this.line(row)]));
    this.status.value = (total ? `${count(first + 1)} to ${count(last)} of ${count(total)}` : "No rows")
      + (total < this.rows.length ? `, filtered from ${count(this.rows.length)}` : "");
    this.previous.disabled = first === 0;
    this.next.disabled = last === total;
  }

  line(row) {
    const line = element("tr", {}, ...this.columns.map((column, c) => cell(column, this.pool[row.c[c]])));
    if (!row.f && !row.p) return line;
    const toggle = () => {
      if (this.opened.delete(row)) {
        line.nextSibling.remove();
      } else {
        this.opened.add(row);
        line.after(this.detail(row));
      }
      line.setAttribute("aria-expanded", this.opened.has(row));
    };
    line.setAttribute("aria-expanded", this.opened.has(row));
    return Object.assign(line, {
      className: "opens", tabIndex: 0,
      onclick: () => getSelection().toString() || toggle(),
      onkeydown: event => event.key === "Enter" && toggle(),
    });
  }

  detail(row) {
    const facts = (row.f ?? []).map((place, i) => element(i % 2 ? "dd" : "dt", {}, this.pool[place]));
    const content = element("div", {}, ...row.p ? [this.parts(JSON.parse(row.p))] : [], element("dl", {}, ...facts));
    return element("tr", {className: "detail"}, element("td", {colSpan: this.columns.length}, content));
  }

  parts(parts) {
    const longest = Math.max(...parts.map(([, points]) => points), 1e-9);
    const drawn = parts.map(([name, points, observed, ...lines]) => element("div", {className: "part"},
      element("b", {}, this.pool[name]),
      element("span", {className: "bar"}, ...segment("observed", observed / longest), ...segment("inferred", (points - observed) / longest)),
      element("span", {}, points.toFixed(2)),
      this.lines(lines)));
    const legend = element("p", {className: "legend"}, this.measure, element("span", {className: "observed"}, "observed"));
    if (parts.some(([, points, observed]) => points > observed)) legend.append(element("span", {className: "inferred"}, "inferred from its kind, not seen"));
    return element("div", {className: "parts"}, legend, ...drawn);
  }

  lines(places) {
    const items = places.map(place => {
      const [says, ...examples] = this.pool[place].split("\n");
      return element("li", {}, says, ...examples.flatMap(example => [" ", element("code", {}, example)]));
    });
    const list = element("ul", {}, ...items.slice(0, LINES_SHOWN));
    if (items.length > LINES_SHOWN) {
      const more = element("button", {onclick: () => { more.remove(); list.append(...items); }}, `${items.length - LINES_SHOWN} more`);
      list.lastChild.append(" ", more);
    }
    return list;
  }
}

function cell({name, kind}, text) {
  const node = element("td", {className: kind}, ...text ? [text] : []);
  node.dataset.name = name;
  if (kind === "level" && text) {
    node.replaceChildren(element("span", {className: "badge"}, text));
    node.firstChild.dataset.level = text;
  }
  return node;
}

function segment(className, share) {
  const node = element("i", {className});
  node.style.width = 100 * share + "%";
  return share > 0 ? [node] : [];
}

function sortKey(kind, text) {
  if (kind === "number") return text ? Number(text) : -Infinity;
  return kind === "level" ? LEVELS.indexOf(text) : text.toLowerCase();
}

const compare = (a, b) => (a > b) - (a < b);

const grids = [...document.querySelectorAll(".grid")].map(root => new Grid(root));
for (const mark of document.querySelectorAll("[data-find]")) {
  mark.onclick = () => grids[0].find(mark.dataset.find);
}
for (const select of document.querySelectorAll(".switch")) {
  select.oninput = () => select.parentElement.querySelectorAll(".pane").forEach((pane, i) => pane.hidden = i !== select.selectedIndex);
}
