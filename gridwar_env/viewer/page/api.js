// Requests to the server, which holds the games.

async function request(path, options) {
  let response;
  try {
    response = await fetch(`api/${path}`, options);
  } catch {
    throw new Error("the server does not answer. Is it still running?");
  }
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  const error = new Error(refusal.error ?? "the server failed, and its terminal says why");
  throw Object.assign(error, { isLost: response.status === 404 });
}

async function post(path, body) {
  const headers = { "content-type": "application/json" };
  return (await request(path, { method: "POST", headers, body })).json();
}

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  return bytes;
}

/** An error handler: if the server has lost the game, there are no moves left to save. */
const noting = (game) => (error) => {
  if (error.isLost) game.unsaved = [];
  throw error;
};

export const setup = async () => (await request("setup")).json();
export const newGame = (options) => post("games", JSON.stringify(options));
export const openReplay = (file) => post("replays", file);
export const fileOf = async (game, kind) => (await request(`games/${game.key}/${kind}`).catch(noting(game))).blob();
export const ask = (game, command, body) => post(`games/${game.key}/${command}`, JSON.stringify(body)).catch(noting(game));

export function close(game) {
  if (game) request(`games/${game.key}`, { method: "DELETE", keepalive: true }).catch(() => {});
}

/** The frame that a command leads to, with its cells as flat arrays. */
export async function frameAfter(game, command, body) {
  const frame = await ask(game, command, body);
  for (const [name, text] of Object.entries(frame.cells)) frame.cells[name] = bytesOf(text);
  frame.cells.units = new Float32Array(frame.cells.units.buffer);
  frame.cells.belief &&= new Float32Array(frame.cells.belief.buffer);
  return frame;
}
