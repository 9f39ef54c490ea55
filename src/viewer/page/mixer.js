// A fader for each light group: a colour, a gain in stops, mute and solo.
import { $, element, send } from "./server.js";

const toLinear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
const toSrgb = (c) => (c <= 0.0031308 ? c * 12.92 : 1.055 * c ** (1 / 2.4) - 0.055);
const fromHex = (hex) => [1, 3, 5].map((i) => toLinear(parseInt(hex.slice(i, i + 2), 16) / 255));
const toHex = (rgb) => "#" + rgb.map((c) => Math.round(255 * toSrgb(c)).toString(16).padStart(2, "0")).join("");
const isOn = (button) => button.ariaPressed === "true";

let faders = new Map();

function mix() {
  const anySolo = [...faders.values()].some((fader) => isOn(fader.solo));
  const gains = {};
  for (const [pass, { color, slider, mute, solo }] of faders) {
    const isHeard = anySolo ? isOn(solo) : !isOn(mute);
    gains[pass] = fromHex(color.value).map((c) => (isHeard ? c * 2 ** slider.value : 0));
  }
  send({ gains });
}

function makeFader(pass, gain) {
  const name = pass.replace(/^light_/, "");
  const peak = Math.max(...gain);
  const stops = { min: -8, max: 8, step: 0.1, value: peak > 0 ? Math.log2(peak).toFixed(1) : 0 };
  const toggle = (textContent, title, on) => element("button", { textContent, title, ariaPressed: String(on) });
  const color = element("input", { type: "color", title: `Colour of ${name}`, value: toHex(gain.map((c) => (peak > 0 ? c / peak : 1))) });
  const slider = element("input", { type: "range", title: `Gain of ${name}`, ...stops });
  const number = element("input", { type: "number", title: `Stops for ${name}`, ...stops });
  const [mute, solo] = [toggle("M", `Mute ${name}`, peak === 0), toggle("S", `Solo ${name}`, false)];
  const setStops = (value) => {
    slider.value = value;
    number.value = slider.value;
    mix();
  };
  color.oninput = mix;
  slider.oninput = () => setStops(slider.value);
  slider.ondblclick = () => setStops(0);
  number.onchange = () => setStops(number.value);
  for (const button of [mute, solo]) {
    button.onclick = () => {
      button.ariaPressed = String(!isOn(button));
      mix();
    };
  }
  const label = element("span", { textContent: name, title: name });
  return { color, slider, mute, solo, row: element("div", { className: "row fader" }, color, label, slider, number, mute, solo) };
}

export function showMixer(state) {
  $("#no-mixer").hidden = state.mixer.length > 0 || state.passes.length === 0 && state.is_live;
  if (state.mixer.map(({ pass }) => pass).join() === [...faders.keys()].join()) return;
  faders = new Map(state.mixer.map(({ pass, gain }) => [pass, faders.get(pass) ?? makeFader(pass, gain)]));
  $("#mixer").replaceChildren(...[...faders.values()].map(({ row }) => row));
}
