
// Draws the overview page, which holds the grid of toolkits and devices and the list of cases.

const CASES_A_PAGE = 100;
const listing = {limit: CASES_A_PAGE, places: null, run: null, opened: new Set()};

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
    listRun(null);
    history.replaceState(null, "", "#");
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

// A test belongs to its suite, and any other case to its folder.
const folderOf = (name) => name.match(/^.*?::|^[^[]*\//)?.[0] ?? name;
const statusCell = (status) => html("td", {}, html("span", {class: `count ${status}`}, status));

const caseRow = ({entry, status}, place = "") => html("tr", {class: place},
  statusCell(status), html("td", {}, caseLink(entry.name)), html("td", {}, strip(entry.marks, 360, () => [])));

function folderRow(folder, members) {
  const isOpen = listing.opened.has(folder);
  const counts = [...groupBy(members, ({status}) => status)].map(([status, all]) => `${number(all.length)} ${status}`);
  const row = html("tr", {class: "folder"}, statusCell(members[0].status),
    html("td", {}, html("b", {}, `${isOpen ? "▾" : "▸"} ${folder}`)), html("td", {class: "dim"}, counts.join(", ")));
  row.onclick = () => {
    listing.opened[isOpen ? "delete" : "add"](folder);
    listCases();
  };
  return row;
}

// Returns a function for each row, since only the first page of them is drawn. What needs attention is never folded.
function rowsOf(found, folds) {
  const staysInView = ({status}) => !folds || GRAVEST_FIRST.indexOf(status) < GRAVEST_FIRST.indexOf("xpass");
  const folders = groupBy(found.filter((item) => !staysInView(item)), ({entry}) => folderOf(entry.name));
  return found.filter(staysInView).map((item) => () => caseRow(item)).concat([...folders].flatMap(([folder, members]) =>
    members.length === 1 ? [() => caseRow(members[0])] : [() => folderRow(folder, members),
      ...(listing.opened.has(folder) ? members : []).map((item) => () => caseRow(item, "inside"))]));
}

function listCases() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const statuses = byId("status").value ? [byId("status").value] : GRAVEST_FIRST;
  const isChosen = (place) => !listing.places || listing.places.has(place);
  const has = (entry, status) =>
    listing.run === null ? entry.places[status]?.some(isChosen) : STATUSES[entry.marks[listing.run]] === status;
  const found = report.cases
    .filter(({name}) => words.every((word) => matchesWord(name.toLowerCase(), word)))
    .map((entry) => ({entry, status: statuses.find((status) => has(entry, status))}))
    .filter(({status}) => status)
    .sort((a, b) => GRAVEST_FIRST.indexOf(a.status) - GRAVEST_FIRST.indexOf(b.status));

  const rows = rowsOf(found, !byId("search").value);
  byId("cases").replaceChildren(...rows.slice(0, listing.limit).map((draw) => draw()));
  byId("shown").textContent = `${number(found.length)} of ${number(report.cases.length)}`;
  byId("more").hidden = rows.length <= listing.limit;
  byId("cell").hidden = !listing.places;
  byId("night").hidden = listing.run === null;
}

// Lists the cases as they were in one run, or with null as they are now.
function listRun(run) {
  if (run === listing.run) return;
  Object.assign(listing, {run, places: null});
  listFromTheTop();
  if (run === null) return;
  byId("night").textContent = `in ${report.runs[run].name} ✕`;
  byId("search").scrollIntoView();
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
