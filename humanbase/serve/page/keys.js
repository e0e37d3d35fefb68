// Which keys go to the terminal, and as what. The rest are left to the browser.
const IS_MAC = /Mac|iP/.test(navigator.platform);
const EDITING_KEY = /^([acxyz]|Arrow.*|Home|End|Backspace|Delete|Enter)$/i;
const CONTROL_CODES = /\x1b\[[\d;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]/g;

// What a terminal sends for each way of editing. Shift makes a movement select.
const move = (letter, byWord) => (selects) =>
  byWord || selects ? `\x1b[1;${1 + selects + 4 * byWord}${letter}` : `\x1b[${letter}`;
const [wordLeft, wordRight, lineStart, lineEnd] = [move("D", true), move("C", true), move("H", false), move("F", false)];
const deleteWord = () => "\x17";
const MAC_KEYS = {
  "Alt+ArrowLeft": wordLeft,
  "Alt+ArrowRight": wordRight,
  "Alt+Backspace": deleteWord,
  "Meta+ArrowLeft": lineStart,
  "Meta+ArrowRight": lineEnd,
  "Meta+Backspace": () => "\x15",
  "Meta+a": () => "\x01",
  "Meta+c": () => "\x03",
  "Meta+x": () => "\x18",
  "Meta+z": (again) => (again ? "\x19" : "\x1a"),
  "Control+a": lineStart,
  "Control+e": lineEnd,
  "Control+d": () => "\x04",
  "Control+k": () => "\x0b",
};
const OTHER_KEYS = {
  "Control+Backspace": deleteWord,
  "Control+a": () => "\x01",
  "Control+c": () => "\x03",
  "Control+x": () => "\x18",
  "Control+z": (again) => (again ? "\x19" : "\x1a"),
};

function translated({ altKey, metaKey, ctrlKey, shiftKey, key, code }) {
  // On a Russian or Greek keyboard, Ctrl+C is the key in the place of C.
  const letter = key > "~" && code.startsWith("Key") ? code[3] : key;
  const name = [altKey && "Alt", metaKey && "Meta", ctrlKey && "Control", letter.length > 1 ? letter : letter.toLowerCase()];
  return (IS_MAC ? MAC_KEYS : OTHER_KEYS)[name.filter(Boolean).join("+")]?.(shiftKey);
}

export function connectKeys(terminal, sendKeys) {
  // The app would take a control code in pasted text, and what follows it, for keys.
  const paste = (event) => {
    event.preventDefault();
    event.stopPropagation();
    terminal.paste(event.clipboardData.getData("text/plain").replace(CONTROL_CODES, ""));
  };
  terminal.element.addEventListener("paste", paste, true);
  // Answering false leaves a key to the browser. That is also how Ctrl+V becomes a paste.
  terminal.attachCustomKeyEventHandler((event) => {
    const keys = translated(event);
    if (keys) {
      if (event.type === "keydown") sendKeys(keys);
      event.preventDefault();
      return false;
    }
    if (event.metaKey || (event.ctrlKey && !event.altKey)) return !event.metaKey && EDITING_KEY.test(event.key);
    return !/^F([3-9]|1\d)$/.test(event.key) && !(event.altKey && /^(Arrow.*|Home|d)$/.test(event.key));
  });
}
