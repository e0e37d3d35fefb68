// Uploads and downloads. files.py is the other end.
const CHUNK_BYTES = 2 ** 16;

export function exchangeFiles(socket, bar, backToBrowser) {
  const [words, choose, dismiss, picker] = bar.children;
  const tell = (...message) => socket.send(JSON.stringify(message));
  let download = null;
  let largest = 0;
  let sendMore = null;

  const say = (text, { asking = false } = {}) => {
    words.textContent = text;
    bar.hidden = !text;
    choose.hidden = !asking;
  };

  const save = ({ name, chunks }) => {
    // As plain bytes, so that a site's file can never run as a page of ours.
    const href = URL.createObjectURL(new Blob(chunks, { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    say(`${name} was sent to the downloads on your computer.`);
  };

  socket.onmessage = ({ data }) => {
    if (typeof data !== "string") {
      download.chunks.push(data);
      return tell("more");
    }
    const [kind, value, limit] = JSON.parse(data);
    if (kind === "notice") say(value);
    else if (kind === "more") sendMore();
    else if (kind === "download") download = { name: value, chunks: [] };
    else if (kind === "downloaded") save(download);
    else if (kind === "choose") {
      Object.assign(picker, { multiple: value, value: "" });
      largest = limit;
      say("The page asks for a file from your computer.", { asking: true });
      // This works only soon after a click. The button is there for when it does not.
      picker.click();
    }
  };

  choose.onclick = () => picker.click();
  dismiss.onclick = picker.oncancel = () => {
    tell("chosen");
    say("");
    backToBrowser();
  };
  picker.onchange = async () => {
    const files = [...picker.files];
    picker.value = "";
    if (files.reduce((sum, file) => sum + file.size, 0) > largest) {
      return say(`That is too large. Choose no more than ${largest / 1e6} MB.`, { asking: true });
    }
    say("Sending your file…");
    for (const file of files) {
      tell("file", file.name);
      for (let start = 0; start < file.size; start += CHUNK_BYTES) {
        socket.send(await file.slice(start, start + CHUNK_BYTES).arrayBuffer());
        await new Promise((resolve) => (sendMore = resolve));
      }
    }
    tell("chosen");
    backToBrowser();
  };
}
