// Turns a person's input into steps in a model's vocabulary, and says when the page is worth a new picture.
({ describe, control, offset, isSecret, holdsInput, tidy }, keepsTypedText) => {
  const binding = window.__humanbaseStep;
  if (!binding) return;
  delete window.__humanbaseStep;
  const send = (kind, data) => binding(kind, data).catch(() => {});
  const listen = (type, handle) =>
    addEventListener(type, (event) => event.isTrusted && handle(event), { capture: true, passive: true });
  const source = (event) => event.composedPath().find((node) => node instanceof Element) ?? document.documentElement;
  const point = (event) => { const [x, y] = offset(); return [Math.round(event.clientX + x), Math.round(event.clientY + y)] };

  // Typing and scrolling are one step until they stop. `begin` fixes the picture, which is from before them.
  let open = null, closing = null, pressed = null, scrollsUntil = 0, scrolledSinceView = false;
  const close = () => {
    clearTimeout(closing);
    if (!open) return;
    if (open.step.action === "scroll") scrollsUntil = 0;
    send("step", open.step);
    open = null;
    changed();
  };
  const extend = (target, step, milliseconds) => {
    if (open && (open.target !== target || open.step.action !== step.action)) close();
    if (!open) { send("begin"); open = { target, step: { element: describe(target) } }; }
    Object.assign(open.step, step);
    clearTimeout(closing);
    closing = setTimeout(close, milliseconds);
  };
  const step = (done) => { close(); send("step", done); changed(); };

  listen("pointerdown", (event) => {
    close();
    const target = control(source(event)), [x, y] = point(event);
    // Choosing from a list is one step, recorded when the choice is made.
    if (target.localName === "select" || event.button > 1) return;
    // On a picture from before a scroll, the click would be drawn on something else.
    send("begin", scrolledSinceView && window === top);
    scrolledSinceView = false;
    pressed = { action: "click", element: describe(target), x, y };
  });
  const release = (event) => {
    if (!pressed) return;
    const [toX, toY] = event.clientX === undefined ? [pressed.x, pressed.y] : point(event);
    const moved = Math.hypot(toX - pressed.x, toY - pressed.y) > 8;
    const done = moved ? { ...pressed, action: "drag", to_x: toX, to_y: toY } : pressed;
    pressed = null;
    step(done);
  };
  for (const type of ["pointerup", "dragend", "pagehide"]) listen(type, release);
  for (const type of ["pagehide", "focusout"]) listen(type, close);

  const wasSecret = new WeakSet();
  const valueOf = (field) => {
    if (isSecret(field)) wasSecret.add(field);
    return !keepsTypedText ? null : wasSecret.has(field) ? "MASKED" : String(field.value ?? field.textContent).toWellFormed();
  };
  listen("input", (event) => {
    const field = source(event);
    if (field.localName === "select") {
      step({ action: "select", element: describe(field), option: [...field.selectedOptions].map((option) => tidy(option.label)).join(", ") });
    } else if (!["checkbox", "radio", "file", "range"].includes(field.type)) {
      extend(field, { action: "type", text: valueOf(field) }, 1500);
      changed();
    }
  });
  listen("paste", (event) => send("paste", event.clipboardData?.getData("text").length ?? 0));

  // A page also scrolls by itself, which is no step.
  listen("wheel", () => { scrollsUntil = performance.now() + 1000; });
  listen("keydown", (event) => {
    const target = source(event), writes = holdsInput(target);
    if (event.altKey || event.ctrlKey || event.metaKey || event.repeat) return;
    if (!writes && /^(Page|Arrow|Home|End| $)/.test(event.key)) scrollsUntil = performance.now() + 1000;
    const inText = target.localName === "textarea" || target.isContentEditable;
    const moves = event.key.startsWith("Arrow") && target !== document.body && (!writes || /Up|Down/.test(event.key) && !inText);
    if (moves || ["Tab", "Escape"].includes(event.key) || (event.key === "Enter" && !inText)) {
      step({ action: "press", key: event.key, element: describe(target) });
    }
  });
  const scrolledTo = new WeakMap();
  listen("scroll", (event) => {
    const panel = event.target === document ? document.scrollingElement : event.target;
    const distance = panel.scrollTop - (scrolledTo.get(panel) ?? 0);
    scrolledTo.set(panel, panel.scrollTop);
    scrolledSinceView = true;
    if (distance && performance.now() < scrollsUntil) extend(panel, { action: "scroll", direction: distance > 0 ? "down" : "up" }, 400);
    changed();
  });

  // A page may go back by itself, as when it closes a dialog, and that is no step either.
  window.navigation?.addEventListener("navigate", (event) => {
    if (window === top && event.navigationType === "traverse" && !event.userInitiated) send("traverse", event.destination.url);
  });

  // A picture waits for the page to rest. A page that never rests gets one every two seconds.
  let resting = null, since = null;
  function changed() {
    if (window !== top) return;
    since ??= performance.now();
    clearTimeout(resting);
    resting = setTimeout(rested, Math.max(0, Math.min(250, since + 2000 - performance.now())));
  }
  function rested() {
    since = null;
    if (pressed || open?.step.action === "scroll") return;
    scrolledSinceView = false;
    send("view");
  }
  new MutationObserver(() => since !== null && performance.now() - since < 20 || changed())
    .observe(document, { subtree: true, childList: true, characterData: true, attributeFilter: ["class", "style", "open", "hidden"] });
  for (const type of ["load", "pageshow", "resize", "pointerover"]) listen(type, changed);
}
