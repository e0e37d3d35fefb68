// Reports a player's input from every frame. It adds nothing to the document and sends no request.
(() => {
  const binding = window.__humanbaseActivity;
  if (!binding) return;
  delete window.__humanbaseActivity;
  const report = (kind, label = "", secret = null) => binding(kind, label, secret).catch(() => {});
  const listen = (type, handle) =>
    window.addEventListener(type, (event) => event.isTrusted && handle(event), { capture: true, passive: false });
  const source = (event) => event.composedPath().find((node) => node instanceof Element);

  // What a control is called, never what was typed into it.
  const label = (element) => {
    if (!element) return "";
    const control = element.closest("a, button, input, select, textarea, summary, [role]") ?? element;
    const isButton = ["submit", "button", "reset"].includes(control.type);
    const holdsInput = !isButton && (control.matches("input, select, textarea") || control.isContentEditable);
    const own = holdsInput ? control.labels?.[0]?.firstChild?.textContent : control.innerText || control.value;
    const text = control.getAttribute("aria-label") || own || control.placeholder || control.name || control.title;
    return String(text || control.localName).replace(/\s+/g, " ").trim().slice(0, 80);
  };

  const lastSent = {};
  const seldom = (kind) => () => {
    if (performance.now() - (lastSent[kind] ?? -Infinity) < 500) return;
    lastSent[kind] = performance.now();
    report(kind);
  };

  listen("pointerdown", (event) => report("click", label(source(event))));
  listen("input", (event) => {
    const field = source(event);
    if (!event.inputType) return;
    report("typing", label(field), field.type === "password" ? field.value : null);
  });
  // Alt+Tab to the terminal is not browsing.
  listen("keydown", (event) => ["Alt", "Meta", "Control", "Shift"].includes(event.key) || seldom("key")());
  listen("pointermove", seldom("pointer"));
  window.addEventListener("wheel", seldom("scroll"), { capture: true, passive: true });

  // A form posted into a new tab would never be recorded, and cannot be sent twice: post it in this tab.
  const keepPostHere = (event) => {
    const button = source(event)?.closest("button, input");
    const form = button?.type === "submit" && button.form;
    if (!form || (button.getAttribute("formmethod") ?? form.getAttribute("method"))?.toLowerCase() !== "post") return;
    event.preventDefault();
    event.stopImmediatePropagation();
    setTimeout(() => button.click());
  };
  listen("click", (event) => (event.ctrlKey || event.metaKey || event.shiftKey) && keepPostHere(event));
})();
