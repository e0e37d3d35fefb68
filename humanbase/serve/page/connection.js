// The page's socket, and the notice that says when it fails. attendee.py is the other end.
const STALL_MS = 2000;
const GIVE_UP_MS = 8000;
const RETRY_MS = 1000;

const { tab, page } = document.body.dataset;
const address = `${location.origin}${location.pathname}/ws`;
let socket, stallTimer, giveUpTimer;
let lastBeat = 0;
let active = false;
let leaving = false;
let state = "opening";
let keyAt = -Infinity;
let upUntil = 0;
let onKeysInDoubt = () => {};

const isDown = () => !["up", "opening", "hidden"].includes(state);

export function send(...message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

// The server drops keys whose beat is old: they were pressed in a stall that nobody had noticed yet.
export function sendKeys(text) {
  if (state === "up") send("stdin", text, lastBeat);
}

// A short stall shows its notice for only a moment, in which someone who is typing may not look up.
export function whenKeysInDoubt(tell) {
  onKeysInDoubt = tell;
  addEventListener("keydown", () => (keyAt = performance.now()), true);
}

// The browser is on its way to the next page, and must not be sent elsewhere.
export function stayQuiet() {
  leaving = true;
}

function setState(next) {
  if (next === state) return;
  if (state === "up") upUntil = performance.now();
  if (next === "up" && isDown() && keyAt > upUntil - 2 * STALL_MS) onKeysInDoubt();
  document.body.dataset.connection = state = next;
  for (const notice of document.querySelectorAll("#connection > div")) notice.hidden = notice.dataset.state !== next;
}

const stall = () => isDown() || setState("stalled");

function go(query) {
  if (!leaving) location.replace(location.pathname + query);
  leaving = true;
}

export function connect({ size = () => ({}), onOpen = () => {}, onOutput = () => {} } = {}) {
  const expectBeat = () => {
    clearTimeout(stallTimer);
    clearTimeout(giveUpTimer);
    stallTimer = setTimeout(stall, STALL_MS);
    giveUpTimer = setTimeout(reconnect, GIVE_UP_MS);
  };

  function open() {
    socket = new WebSocket(`${address.replace("http", "ws")}?${new URLSearchParams({ tab, page, ...size() })}`);
    socket.binaryType = "arraybuffer";
    socket.onopen = onOpen;
    socket.onclose = reconnect;
    socket.onmessage = ({ data }) => {
      if (typeof data !== "string") return onOutput(new Uint8Array(data));
      const [kind, beat, heard, hidden] = JSON.parse(data);
      if (kind === "beat") {
        send("beat", (lastBeat = beat), active);
        active = false;
        setState(heard ? "up" : hidden ? "hidden" : "stalled");
        expectBeat();
      } else if (kind === "reload") go("");
      else if (kind === "moved") go("?moved");
      else if (kind === "stopping") setState("stopped");
      else if (kind === "place") document.querySelector("h1").textContent = `You are number ${beat} in the queue`;
    };
    expectBeat();
  }

  async function reconnect() {
    clearTimeout(giveUpTimer);
    socket.onopen = socket.onclose = socket.onmessage = null;
    socket.close();
    if (!leaving) stall();
    // A socket that fails gives no reason, so a plain request asks for one.
    const reply = await fetch(address, { signal: AbortSignal.timeout(GIVE_UP_MS) }).catch((error) => error);
    if (reply.status === 403 || reply.headers?.has("Retry-After")) return go("");
    if (reply.status >= 502) setState("stopped");
    else if (reply.name === "TypeError" && state !== "stopped" && !leaving) setState("unreachable");
    setTimeout(open, RETRY_MS);
  }

  for (const kind of ["keydown", "pointermove", "pointerdown", "wheel", "scroll", "input"]) {
    addEventListener(kind, () => (active = true), { capture: true, passive: true });
  }
  open();
}

// A page that the Back button brings out of the browser's memory is out of date.
addEventListener("pageshow", (event) => event.persisted && location.reload());

export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Without HTTPS there is only the older way.
    const put = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
      event.stopPropagation();
    };
    addEventListener("copy", put, true);
    const done = document.execCommand("copy");
    removeEventListener("copy", put, true);
    return done;
  }
}
