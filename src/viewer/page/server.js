// Talking to the viewer. Addresses are relative, so each carries the page's token.

export const $ = (selector) => document.querySelector(selector);

// Text goes in as text, never as markup.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export async function request(address, options) {
  const response = await fetch(address, options);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const ask = async (address) => (await request(address)).json();

export async function draw(canvas, address) {
  const bytes = await (await request(address)).arrayBuffer();
  const [width, height] = new Uint32Array(bytes, 0, 2);
  const rgb = new Uint8Array(bytes, 8);
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  for (let i = 0, j = 0; i < pixels.length; ++i, j += 3) {
    pixels[i] = rgb[j] | rgb[j + 1] << 8 | rgb[j + 2] << 16 | 0xff000000;
  }
  Object.assign(canvas, { width, height }).getContext("2d").putImageData(image, 0, 0);
}

// `revision` is that of the state which holds all the changes that were answered.
export const sent = { waiting: 0, revision: 0, take: 0, onchange() {}, onerror() {} };
let queue = Promise.resolve();

// In order. It rejects with the viewer's objection.
export function post(change) {
  ++sent.waiting;
  sent.onchange();
  const answer = queue.then(async () => {
    try {
      const body = JSON.stringify(typeof change === "function" ? change() : change);
      const reply = await (await request("change", { method: "POST", body })).json();
      Object.assign(sent, { revision: reply.revision, take: reply.take });
      return reply;
    } finally {
      --sent.waiting;
      sent.onchange();
    }
  });
  queue = answer.catch(() => {});
  return answer;
}

let gathered = null;

// A drag makes changes faster than they are answered, so those that wait are merged.
export function send(change) {
  if (!gathered) {
    gathered = {};
    const take = () => {
      const all = gathered;
      gathered = null;
      return all;
    };
    post(take).then(() => sent.onerror(""), (error) => sent.onerror(error.message));
  }
  for (const [what, value] of Object.entries(change)) {
    gathered[what] = what === "settings" || what === "gains" ? { ...gathered[what], ...value } : value;
  }
}

export const isCurrent = (state) => sent.waiting === 0 && state.revision >= sent.revision;
