"use strict";

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("index").textContent);

// A timeline has one character for each run: an index into this list, or a space if the run has no result.
const STATUSES = ["pass", "built", "fail", "flaky", "xfail", "xpass", "skip", "error"];
const GRAVEST_FIRST = ["fail", "error", "flaky", "xpass", "xfail", "pass", "built", "skip"];
const versionOrder = new Intl.Collator("en", {numeric: true}).compare;
const number = (value) => value.toLocaleString("en");

// Children that are strings become text nodes, so no name or message is ever read as markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const pageStyle = getComputedStyle(document.documentElement);
const STATUS_COLOURS = STATUSES.map((status) => pageStyle.getPropertyValue(`--${status}`));

// Draws a strip with one block for each run. `describe` returns the tooltip for the run under the pointer.
function strip(marks, widest, describe) {
  const step = Math.min(22, widest / marks.length);
  const width = Math.ceil(step * marks.length);
  const height = 12;
  const canvas = html("canvas", {width: width * devicePixelRatio, height: height * devicePixelRatio});
  Object.assign(canvas.style, {width: `${width}px`, height: `${height}px`});
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  [...marks].forEach((mark, run) => {
    if (mark === " ") return;
    pen.fillStyle = STATUS_COLOURS[mark];
    pen.fillRect(run * step, 0, step >= 4 ? step - 1 : step, height);
  });

  const tip = byId("tip");
  canvas.onmouseleave = () => (tip.hidden = true);
  canvas.onmousemove = (event) => {
    const run = Math.max(0, Math.min(marks.length - 1, Math.floor(event.offsetX / step)));
    const {name, started} = report.runs[run];
    const lines = marks[run] === " " ? ["no result"] : [STATUSES[marks[run]], ...describe(run)];
    tip.textContent = [`${name}  ${started}`, ...lines].join("\n");
    tip.hidden = false;
    tip.style.left = `${Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 8)}px`;
  };
  return canvas;
}
