// Draws the trends over the runs, the list of runs, and the lists of the fixed and the slowest tests.

const MOST_LISTED = 20;

const caseLink = (name) => html("a", {href: `#case=${encodeURIComponent(name)}`}, name);
const countIn = (run, ...statuses) => statuses.reduce((sum, status) => sum + run.counts[STATUSES.indexOf(status)], 0);

function timeWords(seconds) {
  if (seconds >= 7200) return `${(seconds / 3600).toFixed(1)} h`;
  return seconds >= 120 ? `${(seconds / 60).toFixed(1)} min` : `${Number(seconds.toPrecision(3))} s`;
}

// A known failure is no surprise, and a skip has checked nothing.
function passRate(run) {
  const right = countIn(run, "pass", "built", "xpass", "xfail");
  const checked = right + countIn(run, "fail", "flaky", "error");
  return checked > 0 ? (100 * right) / checked : null;
}

// One failure among 100,000 tests must not be rounded away.
const rateWords = (rate) => `${Math.floor(rate * 1000) / 1000}%`;

function trend(title, values, words) {
  const points = values.map((value, run) => [run, value]).filter(([, value]) => value !== null);
  if (points.length < 2) return "";
  const [least, most] = [Math.min, Math.max].map((end) => end(...points.map(([, value]) => value)));
  const [left, right, upper, lower] = [66, 560, 10, 90];
  const x = (run) => left + 6 + ((right - left - 12) * run) / (values.length - 1);
  const y = (value) => lower - (lower - upper) * (most > least ? (value - least) / (most - least) : 0.5);
  const dot = ([run, value]) => svg("a", {href: `#run=${run}`, class: runKind(report.runs[run])},
    svg("title", {}, `${report.runs[run].name}: ${words(value)}`), svg("circle", {cx: x(run), cy: y(value), r: 3}));
  return html("div", {class: "plot built"}, html("b", {}, title),
    svg("svg", {width: right + 4, height: lower + 20},
      ...[least, most].flatMap((value) => [svg("line", {x1: left, x2: right, y1: y(value), y2: y(value)}),
        svg("text", {x: left - 6, y: y(value) + 4, "text-anchor": "end"}, words(value))]),
      svg("path", {d: "M" + points.map(([run, value]) => `${x(run)} ${y(value)}`).join("L")}), ...points.map(dot),
      svg("text", {x: left, y: lower + 16}, report.runs[0].started.slice(0, 10)),
      svg("text", {x: right, y: lower + 16, "text-anchor": "end"}, report.runs.at(-1).started.slice(0, 10))));
}

const runKind = (run) => GRAVEST_FIRST.find((status) => status !== "xfail" && countIn(run, status)) ?? "skip";

function runRow(run, at) {
  const counts = GRAVEST_FIRST.filter((status) => countIn(run, status))
    .map((status) => html("span", {class: `count ${status}`}, `${number(countIn(run, status))} ${status}`));
  return html("tr", {}, html("td", {}, html("a", {href: `#run=${at}`}, run.name)), html("td", {}, run.started),
    html("td", {}, run.commitUrl ? html("a", {href: run.commitUrl}, run.revision) : run.revision),
    html("td", {}, ...counts), html("td", {}, run.seconds ? timeWords(run.seconds) : ""),
    html("td", {}, run.jobUrl && html("a", {href: run.jobUrl}, "CI job")));
}

function fillList(id, count, rows) {
  byId(id).hidden = rows.length === 0;
  byId(id).querySelector(".dim").textContent = count;
  byId(id).querySelector("table").append(...rows);
}

function drawNights() {
  byId("trends").append(trend("Pass rate", report.runs.map(passRate), rateWords),
    trend("Time in tests", report.runs.map(({seconds}) => seconds || null), timeWords));
  fillList("runs", number(report.runs.length), report.runs.map(runRow).reverse());

  const fixed = report.cases.filter((entry) => entry.fixed);
  fillList("fixed", number(fixed.length),
    fixed.slice(0, 5 * MOST_LISTED).map(({name}) => html("tr", {}, html("td", {}, caseLink(name)))));
  const slowest = report.cases.filter(({seconds}) => seconds).sort((a, b) => b.seconds - a.seconds);
  fillList("slowest", "in the latest run", slowest.slice(0, MOST_LISTED).map(({name, seconds}) =>
    html("tr", {}, html("td", {}, caseLink(name)), html("td", {}, timeWords(seconds)))));
}

drawNights();
