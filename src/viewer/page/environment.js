// The map, turned as it is in the scene, with a dot for each extracted light.
import { $, ask, draw, send } from "./server.js";

const map = document.createElement("canvas");
let lights = [];
let shown = "";
let rotation = 0;
let latest = null;

function paint() {
  const [picture, dots] = [$("#map-picture"), $("#map-lights")].map((canvas) => canvas.getContext("2d"));
  const { width, height } = picture.canvas;
  // Anticlockwise from above is to the left on the map.
  const shift = (1 - rotation / 360 % 1) % 1;
  const power = (light) => light.irradiance[0] + light.irradiance[1] + light.irradiance[2];
  const total = lights.reduce((sum, light) => sum + power(light), 0) || 1;
  dots.clearRect(0, 0, width, height);
  Object.assign(dots, { fillStyle: "#f0a848", strokeStyle: "#000", lineWidth: 2 });
  for (const offset of [shift - 1, shift]) {
    picture.drawImage(map, Math.round(offset * width), 0, width, height);
    for (const light of lights) {
      dots.beginPath();
      dots.arc((light.u + offset) * width, light.v * height, 2.5 + 14 * Math.sqrt(power(light) / total), 0, 2 * Math.PI);
      dots.stroke();
      dots.fill();
    }
  }
}

async function load() {
  const count = Number($("#count").value);
  const wanted = JSON.stringify([latest.maps_in_use, count]);
  if (wanted === shown) return;
  shown = wanted;
  try {
    const [found] = await Promise.all([count > 0 ? ask(`lights?count=${count}`) : [], draw(map, "map")]);
    if (wanted !== shown) return;
    lights = found;
    paint();
    $("#map-view").hidden = false;
  } catch {
    $("#map-view").hidden = true;  // A file of lights need not name a map.
  }
}

function useLights() {
  const count = $("#count").value;
  send({ settings: { "environment.lights": $("#use-lights").checked && count > 0 ? count : "auto" } });
}

$("#map").onchange = () => send({ map: Number($("#map").value) });
$("#count").onchange = () => {
  if ($("#use-lights").checked) useLights();
  load();
};
$("#use-lights").onchange = () => {
  if ($("#count").value === "0") $("#count").value = "16";
  useLights();
};

export function showEnvironment(state) {
  if (!state.maps_in_use) return;
  if (!latest) {
    $("#map").append(new Option("The scene's own", -1), ...state.maps.map((name, i) => new Option(name, i)));
    $("#map").value = state.map;
    const count = state.settings["environment.lights"];
    $("#use-lights").checked = count > 0;
    if (count > 0) $("#count").append(new Option(count, count, true, true));
  }
  latest = state;
  $("#turning").disabled = !state.has_environment;
  $("#extracting").disabled = state.maps_in_use.length === 0;
  if (state.maps_in_use.length > 0) {
    load();
  } else {
    $("#map-view").hidden = true;
    shown = "";
  }
  const angle = Number(state.settings["environment.rotation"]);
  if (angle === rotation) return;
  rotation = angle;
  paint();
}
