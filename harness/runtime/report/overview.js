
// Draws the overview page, which holds the grid of toolkits and devices and the list of cases.

const CASES_A_PAGE = 100;
const listing = {limit: CASES_A_PAGE, places: null};

function gridButton(cells) {
  const countOf = (status) => cells.reduce((sum, cell) => sum + cell.counts[STATUSES.indexOf(status)], 0);
  const present = GRAVEST_FIRST.filter(countOf);
  const words = (status) => `${number(countOf(status))} ${status}`;
  const besides = present[0] !== "pass" && present.includes("pass") ? "pass" : present[1];
  const lastRun = Math.max(...cells.map((cell) => cell.lastRun));
  const stale = lastRun < report.runs.length - 1;
  const title = present.map(words).join(", ") + (stale ? `; nothing since ${report.runs[lastRun].name}` : "");
  const button = html("button", {class: present[0] + (stale ? " stale" : ""), title},
    html("b", {}, words(present[0])), html("div", {}, besides ? words(besides) : "\u00a0"));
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

// Draws a column for each toolkit, and a row for each combination of device and driver.
function drawGrid() {
  const placeOf = (cell) => report.places[cell.place];
  const toolkitOf = (cell) => placeOf(cell).toolkit;
  const sortedGroups = (cells, keyOf) =>
    [...groupBy(cells, keyOf)].sort(([a], [b]) => !a - !b || versionOrder(a, b));
  const toolkits = sortedGroups(report.cells, toolkitOf).map(([toolkit]) => toolkit);

  const deviceRow = ([, cells]) => {
    const {device, name, host} = placeOf(cells[0]);
    const row = groupBy(cells, toolkitOf);
    return html("tr", {},
      html("th", {scope: "row"}, (device && name) || device || "no device",
        html("div", {class: "dim"}, device && [host, device].filter(Boolean).join(" · "))),
      ...toolkits.map((toolkit) => html("td", {}, row.has(toolkit) ? gridButton(row.get(toolkit)) : "")));
  };
  const driverRows = ([driver, cells]) => [
    html("tr", {}, html("th", {class: "driver", colspan: toolkits.length + 1}, driver ? `driver ${driver}` : "no driver")),
    ...sortedGroups(cells, (cell) => placeOf(cell).device && `${placeOf(cell).host} ${placeOf(cell).device}`)
      .map(deviceRow),
  ];
  byId("grid").append(
    html("tr", {}, html("td"), ...toolkits.map((toolkit) => html("th", {scope: "col"}, toolkit || "no toolkit"))),
    ...sortedGroups(report.cells, (cell) => placeOf(cell).driver).flatMap(driverRows));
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
