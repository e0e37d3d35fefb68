// A benchmark's live screen: a terminal that fills the window and leaves the browser its own keys.
import { connect, copy, send, sendKeys, whenKeysInDoubt } from "./connection.js";
import { stayOnPage } from "./history.js";
import { connectKeys } from "./keys.js";
import { connectPointer } from "./pointer.js";
import { showRoom } from "./room.js";

// A cell of Roboto Mono, in font sizes.
const CELL = { width: 0.6, height: 1.33 };
const FONT = { least: 11, besidePane: 13, readable: 14, most: 24 };
// Chromium's window cannot be narrower than this pane.
const BESIDE_PANE = { width: 500, rows: 22 };
const WARNING_MS = 8000;

const [box, opening, tooSmall, screen, screenText] = ["terminal", "opening", "too-small", "screen", "screen-text"].map(
  (id) => document.getElementById(id),
);
await document.fonts.load("16px 'Roboto Mono'").catch(() => {});
const terminal = new xterm.Terminal({
  allowProposedApi: true,
  scrollback: 0,
  fontFamily: "'Roboto Mono', monospace",
  theme: { background: "#16181c" },
});
const fitter = new xterm.Fit();
for (const addon of [fitter, new xterm.Canvas(), new xterm.Unicode()]) terminal.loadAddon(addon);
terminal.unicode.activeVersion = "11";
terminal.open(screen);
terminal.textarea.setAttribute("aria-label", "Keys for the screen. Its text follows this field.");

const hasLeastCells = (cells) => cells?.cols >= 80 && cells.rows >= 24;

// The largest font at which the screens get their wide layout, or else their narrow one.
const firstPixelRatio = devicePixelRatio;
function fit() {
  const pane = document.querySelector("#pane:not([hidden])");
  // When the person zooms, the text must grow although the window does not.
  const zoom = devicePixelRatio / firstPixelRatio;
  const fontFor = (columns, rows) =>
    Math.min(box.clientWidth / columns / CELL.width, box.clientHeight / rows / CELL.height);
  const wanted = Math.max(FONT.readable, Math.min(FONT.most, fontFor(112, 32) * zoom));
  const possible = Math.max(FONT.least, Math.floor(Math.min(wanted, fontFor(81, 24))));
  terminal.options.fontSize = pane ? FONT.besidePane : possible;
  // The browser rounds a cell up to whole pixels, which can cost the last row.
  while (!pane && terminal.options.fontSize > FONT.least && !hasLeastCells(fitter.proposeDimensions())) {
    terminal.options.fontSize -= 1;
  }
  fitter.fit();
  const isLargeEnough = pane
    ? innerWidth - box.clientWidth >= BESIDE_PANE.width && terminal.rows >= BESIDE_PANE.rows
    : hasLeastCells(terminal);
  showRoom(tooSmall, isLargeEnough);
  send("resize", size());
}
const size = () => ({ width: terminal.cols, height: terminal.rows, fits: tooSmall.hidden, hidden: document.hidden });
fit();
new ResizeObserver(fit).observe(box);
addEventListener("resize", fit);
// Not the focus, which a file chooser or a window beside this one also takes.
document.addEventListener("visibilitychange", () => send("resize", size()));

const sendFocus = () => send(document.activeElement === terminal.textarea ? "focus" : "blur");
terminal.onData(sendKeys);
terminal.textarea.addEventListener("focus", sendFocus);
terminal.textarea.addEventListener("blur", sendFocus);

connectKeys(terminal, sendKeys);
connectPointer(terminal, screen, sendKeys);
stayOnPage();

// The app sends what was copied in it as "c;" and Base64.
terminal.parser.registerOscHandler(52, (data) => {
  copy(new TextDecoder().decode(Uint8Array.from(atob(data.split(";")[1]), (byte) => byte.charCodeAt())));
  return true;
});

// The terminal is a picture, so screen readers get its text apart.
let pending = null;
function mirror() {
  pending = null;
  // A resize can leave a line above the part that is shown.
  const buffer = terminal.buffer.active;
  const lines = Array.from({ length: terminal.rows }, (_, row) => buffer.getLine(buffer.viewportY + row));
  const text = lines.map((line) => line.translateToString(false, 0, terminal.cols)).join("\n");
  if (text !== screenText.textContent) screenText.textContent = text;
  if (!opening.hidden && text.trim()) {
    opening.hidden = true;
    takeKeyboard();
    sendFocus();
  }
}
terminal.onWriteParsed(() => (pending ??= setTimeout(mirror, 50)));

function takeKeyboard() {
  if (!document.activeElement.closest("#pane")) terminal.focus();
}
addEventListener("focus", takeKeyboard);

let warning;
whenKeysInDoubt(() => {
  const ignored = document.getElementById("ignored");
  ignored.hidden = false;
  clearTimeout(warning);
  warning = setTimeout(() => (ignored.hidden = true), WARNING_MS);
});

connect({
  size,
  onOpen() {
    send("resize", size());
    sendFocus();
  },
  onOutput: (bytes) => terminal.write(bytes),
});
