// Choosing what is shown, and looking into it: the list and the grid of passes, expressions, and one pixel.
import { aimAt } from "./camera.js";
import { $, ask, draw, element, isCurrent, post, send } from "./server.js";

const MILLISECONDS_BETWEEN_GRIDS = 2000;
const MILLISECONDS_AFTER_TYPING = 250;

let names = [];
let drawnGrid = { picture: "", at: -Infinity };
let place = null;
let picked = "";

export const isGridShown = () => !$("#grid").hidden;

export function showGrid(isShown) {
  $("#grid").hidden = !isShown;
  $("#show-grid").ariaPressed = String(isShown);
  $("#show-picture").ariaPressed = String(!isShown);
  drawnGrid = { picture: "", at: -Infinity };
  if (isShown) send({ grid: true });
}

function makeTile(pass) {
  const tile = element("button", {}, element("canvas"), pass || "beauty");
  tile.onclick = () => {
    showGrid(false);
    send({ pass });
  };
  return tile;
}

export async function showPasses(state) {
  const wanted = ["", ...state.passes];
  if (JSON.stringify(wanted) !== JSON.stringify(names)) {
    names = wanted;
    $("#pass").replaceChildren(...names.map((pass) => new Option(pass || "beauty", pass)));
    $("#grid").replaceChildren(...names.map(makeTile));
    drawnGrid.at = -Infinity;
  }
  if (isCurrent(state)) $("#pass").value = state.pass;
  if (!state.picture || state.is_preview) return;
  if (place && picked !== state.picture) {
    picked = state.picture;
    await readPixel();
  }
  const isDue = state.is_done || performance.now() > drawnGrid.at + MILLISECONDS_BETWEEN_GRIDS;
  if (!isGridShown() || !isDue || drawnGrid.picture === state.picture) return;
  await Promise.all([...$("#grid").children].map((tile, i) => draw(tile.firstChild, `thumbnail?pass=${encodeURIComponent(names[i])}`)));
  drawnGrid = { picture: state.picture, at: performance.now() };
}

async function readPixel() {
  const pixel = await ask(`pixel?x=${place.x}&y=${place.y}`);
  if (!pixel) return null;
  const digits = (value) => (value === null ? "NaN" : String(Number(value.toPrecision(3))));
  const rows = [["pixel", `${pixel.x}, ${pixel.y}`], ["object", pixel.object_id], ["material", pixel.material_id],
                ...pixel.values.map(({ pass, values }) => [pass, values.map(digits).join(" ")])];
  $("#no-pixel").hidden = true;
  $("#pixel").replaceChildren(...rows.filter(([, text]) => text !== undefined).flatMap(([name, text]) =>
    [element("dt", { textContent: name, title: name }), element("dd", { textContent: text })]));
  return pixel;
}

export async function pick(event) {
  const box = $("#picture").getBoundingClientRect();
  const within = (share) => Math.min(Math.max(share, 0), 0.999999);
  place = { x: within((event.clientX - box.left) / box.width), y: within((event.clientY - box.top) / box.height) };
  Object.assign($("#marker").style, { left: `${100 * place.x}%`, top: `${100 * place.y}%` });
  $("#marker").hidden = false;
  const pixel = await readPixel();
  $("#pixel dt:nth-of-type(4)")?.scrollIntoView({ block: "nearest" });
  return pixel;
}

$("#picture").ondblclick = async (event) => {
  const pixel = await pick(event);
  const position = pixel?.values.find(({ pass }) => pass === "position");
  if (position && pixel.object_id !== undefined) aimAt(position.values);
};

async function tryExpression() {
  const expression = { text: $("#expression").value.trim(), dialect: $("#dialect").value };
  const [text, className] = await post({ expression }).then((reply) => [reply.explanation, ""], (error) => [error.message, "wrong"]);
  Object.assign($("#explanation"), { textContent: text, className, hidden: !text });
}

let typing = 0;
$("#expression").oninput = $("#dialect").onchange = () => {
  clearTimeout(typing);
  typing = setTimeout(tryExpression, MILLISECONDS_AFTER_TYPING);
};
$("#pass").onchange = () => send({ pass: $("#pass").value });
$("#show-grid").onclick = () => showGrid(true);
$("#show-picture").onclick = () => showGrid(false);
