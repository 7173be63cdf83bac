
// The grid and the list of cases.

const CASES_A_PAGE = 100;
const listing = {limit: CASES_A_PAGE, places: null};

function gridButton(cells) {
  const countOf = (status) => cells.reduce((sum, cell) => sum + cell.counts[STATUSES.indexOf(status)], 0);
  const present = GRAVEST_FIRST.filter(countOf);
  const words = present.map((status) => `${number(countOf(status))} ${status}`);
  const lastRun = Math.max(...cells.map((cell) => cell.lastRun));
  const stale = lastRun < report.runs.length - 1;
  const title = words.join(", ") + (stale ? `; nothing since ${report.runs[lastRun].name}` : "");
  const button = html("button", {class: present[0] + (stale ? " stale" : ""), title}, words.slice(0, 2).join(" · "));
  button.onclick = () => {
    const {toolkit, device, driver} = report.places[cells[0].place];
    listing.places = new Set(cells.map((cell) => cell.place));
    byId("cell").textContent = `${[toolkit, driver, device].filter(Boolean).join(" · ")} ✕`;
    byId("status").value = present[0];
    listFromTheTop();
    byId("search").scrollIntoView({block: "center"});
  };
  return button;
}

function drawGrid() {
  const placeOf = (cell) => report.places[cell.place];
  const columnOf = (cell) => {
    const {driver, host, device} = placeOf(cell);
    return device ? [driver || "~", host, device].join("\n") : "~~";
  };
  const sorted = (groups) => [...groups].sort(([a], [b]) => (a[0] === "~") - (b[0] === "~") || versionOrder(a, b));
  const columns = sorted(groupBy(report.cells, columnOf)).map(([key, cells]) => ({key, ...placeOf(cells[0])}));

  const drivers = [...groupBy(columns, (column) => column.driver)].map(([driver, under]) =>
    html("th", {class: "driver", colspan: under.length}, driver ? `driver ${driver}` : "no GPU"));
  const devices = columns.map(({device, name, host}) =>
    html("th", {scope: "col"}, (device && name) || device || "no device",
      html("div", {class: "dim"}, device), html("div", {class: "dim"}, device && host)));
  const rows = sorted(groupBy(report.cells, (cell) => placeOf(cell).toolkit || "~")).map(([toolkit, cells]) => {
    const row = groupBy(cells, columnOf);
    return html("tr", {}, html("th", {scope: "row"}, toolkit === "~" ? "no toolkit" : toolkit),
      ...columns.map(({key}) => html("td", {}, row.has(key) ? gridButton(row.get(key)) : "")));
  });
  byId("grid").append(html("tr", {}, html("th"), ...drivers), html("tr", {}, html("th"), ...devices), ...rows);
}

function matchesWord(name, word) {
  let from = 0;
  return word.split("*").every((piece) => {
    const at = name.indexOf(piece, from);
    from = at + piece.length;
    return at >= 0;
  });
}

function listCases() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const statuses = byId("status").value ? [byId("status").value] : GRAVEST_FIRST;
  const isChosen = (place) => !listing.places || listing.places.has(place);
  const found = report.cases
    .filter(({name}) => words.every((word) => matchesWord(name.toLowerCase(), word)))
    .map((entry) => ({entry, status: statuses.find((status) => entry.places[status]?.some(isChosen))}))
    .filter(({status}) => status)
    .sort((a, b) => GRAVEST_FIRST.indexOf(a.status) - GRAVEST_FIRST.indexOf(b.status));

  byId("cases").replaceChildren(...found.slice(0, listing.limit).map(({entry, status}) =>
    html("tr", {},
      html("td", {}, html("span", {class: `count ${status}`}, status)),
      html("td", {}, html("a", {href: `#case=${encodeURIComponent(entry.name)}`}, entry.name)),
      html("td", {}, strip(entry.marks, 360, () => [])))));
  byId("shown").textContent = `${number(found.length)} of ${number(report.cases.length)}`;
  byId("more").hidden = found.length <= listing.limit;
  byId("cell").hidden = !listing.places;
}

function listFromTheTop() {
  listing.limit = CASES_A_PAGE;
  listCases();
}

byId("status").append(...GRAVEST_FIRST.map((status) => html("option", {}, status)));
byId("search").oninput = byId("status").onchange = listFromTheTop;
byId("cell").onclick = () => {
  listing.places = null;
  listFromTheTop();
};
byId("more").onclick = () => {
  listing.limit += 5 * CASES_A_PAGE;
  listCases();
};
drawGrid();
listCases();
