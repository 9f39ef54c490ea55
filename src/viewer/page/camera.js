// Orbiting, panning and zooming. A camera is its right, up and back axes and its position.
import { $, isCurrent, send } from "./server.js";

const RADIANS_PER_PIXEL = 0.006;
const add = (a, b) => a.map((x, i) => x + b[i]);
const times = (a, factor) => a.map((x) => x * factor);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const unit = (a) => times(a, 1 / Math.hypot(...a));

// Rodrigues' formula.
function turned(v, axis, angle) {
  const [c, s] = [Math.cos(angle), Math.sin(angle)];
  return add(add(times(v, c), times(cross(axis, v), s)), times(axis, dot(axis, v) * (1 - c)));
}

// Scenes from other programs may stand on another axis than Y. It is one that the horizon is level about.
function worldUp([right, up]) {
  const score = (i) => Math.abs(unit(up)[i]) - 4 * Math.abs(unit(right)[i]) + (i === 1 ? 0.6 : 0);
  const best = [0, 1, 2].reduce((a, b) => (score(b) > score(a) ? b : a));
  return [0, 1, 2].map((i) => (i === best ? Math.sign(up[i]) || 1 : 0));
}

let view = null;
let filmWidth = 1;
let isHeld = false;

export function followCamera(state) {
  if (!state.camera) return;
  filmWidth = state.size[0];
  const isOwn = !state.camera.moved && !isHeld && isCurrent(state) && state.shown_take === state.take;
  if (!view || isOwn) view = { ...state.camera, up: worldUp(state.camera.axes) };
  view.focal_pixels = state.camera.focal_pixels;
}

function move(change) {
  if (!view) return;
  change();
  $("#marker").hidden = true;
  send({ camera: { axes: view.axes, size: view.size } });
}

function orbit(dx, dy) {
  const [right, up, back, position] = view.axes;
  const pivot = add(position, times(unit(back), -view.distance));
  const hand = Math.sign(dot(cross(right, up), back));  // Some formats mirror the camera.
  const turn = (v) =>
    turned(turned(v, unit(right), -dy * RADIANS_PER_PIXEL * hand), view.up, -dx * RADIANS_PER_PIXEL * hand);
  view.axes = [turn(right), turn(up), turn(back), add(pivot, times(unit(turn(back)), view.distance))];
}

function pan(dx, dy) {
  const [right, up, , position] = view.axes;
  const step = filmWidth / $("#picture").clientWidth / view.focal_pixels * (view.size ? 1 : view.distance);
  view.axes[3] = add(position, add(times(unit(right), -dx * step), times(unit(up), dy * step)));
}

function zoom(amount) {
  const factor = Math.exp(amount);
  if (view.size) {
    view.size *= factor;
    return;
  }
  view.axes[3] = add(view.axes[3], times(unit(view.axes[2]), view.distance * (factor - 1)));
  view.distance *= factor;
}

// Turns to a point, which becomes the pivot.
export function aimAt(point) {
  move(() => {
    const [right, up, back, position] = view.axes;
    const away = add(position, times(point, -1));
    const hand = Math.sign(dot(cross(right, up), back));
    const level = unit(cross(view.up, away));
    if (level.some(Number.isNaN)) return;
    view.axes = [times(level, hand), cross(unit(away), level), unit(away), position];
    view.distance = Math.hypot(...away);
  });
}

export function resetCamera(settings = {}) {
  send({ camera: null, settings });
}

// `onclick` hears of a press that was no drag.
export function steerCamera(canvas, onclick) {
  let last = null;
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    last = event;
  };
  canvas.onpointermove = (event) => {
    if (!last) return;
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    if (!isHeld && Math.hypot(dx, dy) < 4) return;
    isHeld = true;
    last = event;
    move(() => (event.shiftKey || event.buttons > 1 ? pan : orbit)(dx, dy));
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (last && !isHeld && event.button === 0) onclick(event);
    last = null;
    isHeld = false;
  };
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === 0 ? 1 : 30);
    move(() => zoom(Math.max(-0.5, Math.min(0.5, pixels * 0.0012))));
  }, { passive: false });
}
