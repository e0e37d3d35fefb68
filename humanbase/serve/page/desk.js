// Starts textual-serve's terminal once its font is loaded, sized for the desk and with the keyboard in it.
const startTerminal = window.onload;

window.onload = async () => {
  const terminal = document.getElementById("terminal");
  const fits = Math.min(window.innerWidth / (124 * 0.6), window.innerHeight / (36 * 1.32));
  terminal.dataset.fontSize = Math.max(12, Math.min(18, Math.floor(fits)));
  terminal.dataset.sessionWebsocketUrl = `${location.origin.replace("http", "ws")}${location.pathname}/ws`;
  document.getElementById("reconnect").onclick = () => location.reload();
  await document.fonts.load("16px 'Roboto Mono'").catch(() => {});
  startTerminal();

  const placeKeyboard = () => {
    const state = document.body.classList;
    if (state.contains("-closed")) document.getElementById("reconnect").focus();
    else if (state.contains("-first-byte")) terminal.querySelector("textarea").focus();
  };
  window.addEventListener("focus", placeKeyboard);
  new MutationObserver(placeKeyboard).observe(document.body, { attributes: true });
};
