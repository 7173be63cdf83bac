
// Draws the page of one case. Its lanes are loaded as a script, since a page opened from a file cannot use fetch().

const lanesOfCase = {};

function receiveCases(cases) {
  Object.assign(lanesOfCase, cases);
}

// The query string names the latest run, so that a browser does not use a cached file from an earlier report.
const fresh = (file) => `${file}?${encodeURIComponent(report.runs.at(-1).name)}`;

// Returns the value in effect at `run`. `steps` holds a [run, value] pair for each change.
const valueAt = (steps, run) => steps.findLast(([from]) => from <= run)?.[1] ?? null;
const placeAt = (lane, run) => report.places[valueAt(lane.place, run)];
const latestPlace = (lane) => placeAt(lane, Infinity);

const MEASURES = [
  {title: "Error (ulp)", at: (lane, run) => valueAt(lane.ulp, run)},
  {title: "Registers", at: (lane, run) => valueAt(lane.registers, run)},
  {title: "Time (ms)", at: (lane, run) => lane.times[run] ?? null},
  {title: "Duration (ms)", at: (lane, run) => lane.durations[run] ?? null},
];

const toolkitColour = (toolkits, toolkit) => `hsl(${215 + (300 * toolkits.indexOf(toolkit)) / toolkits.length} 65% 52%)`;

// Plots a line for each lane across the runs. With only one run, the toolkits are shown side by side instead.
function plot(measure, lanes, toolkits) {
  const runs = report.runs.map((_, run) => run);
  const lines = lanes
    .map((lane) => ({
      lane,
      points: runs.map((run) => [run, lane.marks[run] === " " ? null : measure.at(lane, run)])
        .filter(([, value]) => value !== null),
    }))
    .filter(({points}) => points.length > 0);
  if (lines.length === 0) return "";

  const top = lines.reduce((most, {points}) => Math.max(most, ...points.map(([, value]) => value)), 0) || 1;
  // Large errors get a logarithmic scale, because one result that is millions of ulp off would flatten the other lines.
  const logarithmic = measure === MEASURES[0] && top > 100;
  const [scale, unscale] = logarithmic ? [Math.log1p, Math.expm1] : [Number, Number];
  const [left, right, upper, lower] = [52, 364, 10, 130];
  const ticks = runs.length > 1 ? report.runs.map(({started}) => started.slice(0, 10)) : toolkits;
  const xAt = (tick) => left + 6 + (right - left - 12) * (ticks.length > 1 ? tick / (ticks.length - 1) : 0.5);
  const y = (value) => lower - ((lower - upper) * scale(value)) / scale(top);

  const axis = [0, unscale(scale(top) / 2), top].flatMap((value) => [
    svg("line", {x1: left, x2: right, y1: y(value), y2: y(value)}),
    svg("text", {x: left - 6, y: y(value) + 4, "text-anchor": "end"},
      value >= 1e5 ? value.toExponential(1) : String(Number(value.toPrecision(3)))),
  ]);
  const marks = lines.map(({lane, points}) => {
    const [run, value] = points.at(-1);
    const {toolkit} = latestPlace(lane);
    const x = (at) => xAt(runs.length > 1 ? at : toolkits.indexOf(toolkit));
    return svg("g", {style: `--tone: ${toolkitColour(toolkits, toolkit)}`},
      svg("title", {}, `${laneName(lane)}: ${value}`),
      svg("path", {d: "M" + points.map((point) => `${x(point[0]).toFixed(1)} ${y(point[1]).toFixed(1)}`).join("L")}),
      svg("circle", {cx: x(run), cy: y(value), r: 3}));
  });
  return html("div", {class: "plot"}, html("b", {}, measure.title),
    svg("svg", {width: right + 4, height: lower + 20}, ...axis, ...marks,
      svg("text", {x: left, y: lower + 16}, ticks[0]),
      svg("text", {x: right, y: lower + 16, "text-anchor": "end"}, ticks.at(-1))));
}

function laneName(lane, run = Infinity) {
  const {toolkit, device, driver} = placeAt(lane, run);
  return [toolkit, lane.arch, device, driver].filter(Boolean).join(" ") || "no device";
}

function timelineRow(lane) {
  const {toolkit, device, name, driver} = latestPlace(lane);
  const describe = (run) => {
    const place = placeAt(lane, run);
    const facts = [["Toolkit", place.toolkit], ["Driver", place.driver], ["Card", place.device],
      ["Host", place.host],
      ...MEASURES.map((measure) => [measure.title, measure.at(lane, run)])];
    return facts.filter(([, value]) => value !== null && value !== "").map((fact) => fact.join(": "));
  };
  return html("tr", {}, html("td", {}, toolkit), html("td", {}, lane.arch),
    html("td", {}, name || device, " ", html("span", {class: "dim"}, driver)),
    html("td", {}, strip(lane.marks, 720, describe)));
}

// Results that are alike share a card. The newest come first, and among them the gravest.
function evidenceCards(lanes, isLatest) {
  const all = lanes.flatMap((lane) => lane.evidence.map((result) => ({lane, ...result})))
    .filter(({latest}) => latest === isLatest);
  const gravity = ([{status}]) => GRAVEST_FIRST.indexOf(status);
  const alike = [...groupBy(all, ({run, verdict, detail}) => `${run} ${verdict} ${detail}`).values()];
  return alike.sort((a, b) => b[0].run - a[0].run || gravity(a) - gravity(b)).map((group) => {
    const {lane, run, status, verdict, detail, rerun, log} = group[0];
    const {name, revision} = report.runs[run];
    const others = group.length > 1 ? ` and ${number(group.length - 1)} more` : "";
    return html("div", {class: `card ${status}`}, html("b", {}, verdict), " ",
      html("span", {class: "dim"}, [laneName(lane, run) + others, name, revision].filter(Boolean).join(" · ")), " ",
      log ? html("a", {href: fresh(log)}, "whole log") : "", html("pre", {}, detail), html("pre", {class: "dim"}, rerun));
  });
}

function caseBody(lanes) {
  const toolkits = [...new Set(lanes.map((lane) => latestPlace(lane).toolkit))].sort(versionOrder);
  const legend = toolkits.map((toolkit) =>
    html("span", {class: "count", style: `--tone: ${toolkitColour(toolkits, toolkit)}`}, toolkit || "no toolkit"));
  const seen = STATUSES.filter((_, mark) => lanes.some((lane) => lane.marks.includes(mark)));
  const titled = (title, cards) => (cards.length > 0 ? [html("h2", {}, title), ...cards] : []);
  return [
    ...titled("Latest evidence", evidenceCards(lanes, true)),
    html("h2", {}, "Measurements"),
    html("div", {class: "plots"}, ...MEASURES.map((measure) => plot(measure, lanes, toolkits))),
    html("p", {}, ...legend),
    html("h2", {}, "Timeline", html("span", {class: "dim"}, "oldest run first")),
    html("div", {}, ...seen.map((status) => html("span", {class: `count ${status}`}, status))),
    html("div", {class: "timeline scroll"}, html("table", {}, ...lanes.map(timelineRow))),
    ...titled("Earlier failures, as each began", evidenceCards(lanes, false)),
  ];
}

function showRoute() {
  const route = new URLSearchParams(location.hash.slice(1));
  const name = route.get("case");
  byId("overview").hidden = name !== null;
  byId("case").hidden = name === null;
  byId("tip").hidden = true;
  const run = Number.parseInt(route.get("run"), 10);
  if (name === null) return listRun(run in report.runs ? run : null);

  const show = (...body) =>
    byId("case").replaceChildren(html("p", {}, html("a", {href: "#"}, "← All cases")), html("h1", {}, name), ...body);
  const index = report.cases.findIndex((entry) => entry.name === name);
  if (index < 0) return show("This case has no results in the runs shown.");
  if (index in lanesOfCase) {
    show(...caseBody(lanesOfCase[index]));
    return scrollTo(0, 0);
  }
  show("Loading…");
  const file = `warpcheck-cases/${report.cases[index].script}.js`;
  const script = html("script", {src: fresh(file)});
  script.onerror = () => show(`${file} is missing or out of date. Keep the report's folder together.`);
  script.onload = () => (index in lanesOfCase ? showRoute() : script.onerror());
  document.head.append(script);
}

addEventListener("hashchange", showRoute);
showRoute();
