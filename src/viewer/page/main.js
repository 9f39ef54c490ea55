// Follows the viewer's state, and binds the controls that are one setting each.
import { followCamera, resetCamera, steerCamera } from "./camera.js";
import { showEnvironment } from "./environment.js";
import { showMixer } from "./mixer.js";
import { isGridShown, pick, showGrid, showPasses } from "./passes.js";
import { $, ask, draw, element, isCurrent, request, send, sent } from "./server.js";

const controls = [...document.querySelectorAll("[data-setting]")];
let state = { revision: 0 };  // The last that was shown in full.
let objection = "";
let playing = null;

function showStatus() {
  document.body.ariaBusy = String(!(state.is_done && isCurrent(state)));
  const error = objection || state.error;
  Object.assign($("#error"), { textContent: error, hidden: !error });
  if (!state.size) return;
  const samples = state.is_preview ? "preview" : `${state.samples} samples`;
  $("#status").textContent = [state.size.join(" × "), state.is_live && samples, state.is_denoised && "denoised"].filter(Boolean).join("  ·  ");
  $("#progress").style.width = `${Math.min(100, 100 * state.samples / state.settings["render.spp"] || 0)}%`;
}

function showSettings(now) {
  $("#timeline").hidden = !now.last_frame;
  $("#time").max = now.last_frame ?? 0;
  $("#preset").disabled = now.settings["render.integrator"] !== "gather";
  if (!isCurrent(now)) return;
  for (const control of controls) {
    const value = now.settings[control.dataset.setting];
    if (control.type === "number" && control === document.activeElement) continue;
    if (control.options && ![...control.options].some((option) => option.value === value)) control.add(new Option(value));
    control[control.type === "checkbox" ? "checked" : "value"] = control.type === "checkbox" ? value === "true" : value;
  }
  if (!now.camera) return;
  const names = now.cameras.length > 0 ? now.cameras : [""];
  const options = names.map((name, i) => new Option(name || `Camera ${i + 1}`, i + 1));
  if (options.map((option) => option.text).join("") !== $("#camera").textContent) $("#camera").replaceChildren(...options);
  $("#camera").value = now.camera.number;
  $("#home").disabled = !now.camera.moved;
}

function showWarnings({ warnings }) {
  $("#warnings").hidden = warnings.length === 0;
  $("#warnings summary").textContent = `Warnings (${warnings.length})`;
  if (warnings.join("") === $("#warnings ul").textContent) return;
  $("#warnings ul").replaceChildren(...warnings.map((textContent) => element("li", { textContent })));
}

// In real time: frames that take too long to show are skipped.
function advance() {
  if (!playing) return;
  requestAnimationFrame(advance);
  const frames = Math.floor((performance.now() - playing.since) / 1000 * state.settings["animation.fps"]);
  const frame = (playing.first + frames) % (state.last_frame + 1);
  if (sent.waiting > 0 || state.shown_take < sent.take || frame === Number(state.settings["animation.frame"])) return;
  send({ settings: { "animation.frame": frame } });
}

function play(isOn) {
  const wasOn = playing !== null;
  playing = isOn && state.last_frame ? { since: performance.now(), first: Number($("#time").value) } : null;
  Object.assign($("#play"), { ariaPressed: String(playing !== null), textContent: playing ? "Pause" : "Play" });
  if (!wasOn) advance();
}

async function save(button) {
  button.disabled = true;
  try {
    const blob = await (await request(button.dataset.save)).blob();
    const stem = state.name.replace(/\.[^.]*$/, "");
    const download = `${stem}-view.${button.dataset.save.split(".")[1]}`;
    const link = element("a", { href: URL.createObjectURL(blob), download });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
    const warnings = download.endsWith(".toml") ? (await blob.text()).match(/(?<=^# Warning: ).*/gm) : null;
    sent.onerror(warnings?.join("\n") ?? "");
  } catch (error) {
    sent.onerror(error.message);
  }
  button.disabled = false;
}

async function show(now) {
  document.title = `${now.name} · Lambent`;
  $("#name").textContent = now.name;
  document.body.classList.toggle("image", !now.is_live);
  showWarnings(now);
  if (!now.picture) return;
  if (now.picture !== state.picture) await draw($("#picture"), "picture");
  $("#stage").style.setProperty("--aspect", now.size[0] / now.size[1]);
  followCamera(now);
  showSettings(now);
  showMixer(now);
  showEnvironment(now);
  await showPasses(now);
}

sent.onchange = showStatus;
sent.onerror = (message) => {
  objection = message;
  showStatus();
};
for (const control of controls) {
  const set = (value) => send({ settings: { [control.dataset.setting]: value } });
  control[control.type === "range" ? "oninput" : "onchange"] = () => set(control.type === "checkbox" ? control.checked : control.value);
  if (control.type === "range") control.ondblclick = () => set(0);
}
for (const button of document.querySelectorAll("[data-save]")) button.onclick = () => save(button);
$("#play").onclick = () => play(!playing);
$("#time").onpointerdown = () => play(false);
$("#home").onclick = () => resetCamera();
$("#camera").onchange = () => resetCamera({ "render.camera": $("#camera").value });
steerCamera($("#picture"), pick);
document.onkeydown = (event) => {
  if (event.target.matches("input, select, button, summary") || event.ctrlKey || event.metaKey) return;
  if (event.key === " ") play(!playing);
  if (event.key === "g") showGrid(!isGridShown());
  if (event.key === "Home") resetCamera();
};

for (;;) {
  let now;
  try {
    now = await ask(`state?after=${state.revision}`);
  } catch {
    sent.onerror("The viewer has ended. Run `lambent view` again, and open its new address.");
    break;
  }
  await show(now).catch((error) => sent.onerror(error.message));
  state = now;
  showStatus();
}
