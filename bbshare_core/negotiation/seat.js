// A seat's page. The server makes all of its HTML; this script sends actions and swaps the parts.

const POLL_MS = 800;
const PREVIEW_MS = 125; // at least this long between two previews, to leave the server to others
const KEY_PAUSE_MS = 500;
const NO_ANSWER = "The server did not answer, so that may not have been saved. Check the page, and try again.";
const REREAD_MS = 1000; // terms that have just changed cannot be accepted for this long
const base = location.origin + location.pathname.replace(/\/+$/, ""); // fetch refuses a password in it
const byId = (id) => document.getElementById(id);
const shown = {}; // the HTML of each part, as it was last put in
const typed = new Map(); // by field id: text that has not been sent, and outlives any swap
let seen = ""; // the digest of the latest view
let actions = Promise.resolve(); // they run in order
let pending = 0;
let turn = 0; // rises with every action, so that an older poll's answer is dropped
let isDragging = false;
let isPressing = false;
let noticeTimer;

function notify(text, kind = "warning", seconds = kind === "good" ? 4 : 0) {
  clearTimeout(noticeTimer);
  Object.assign(byId("notice"), { textContent: text, className: kind });
  if (seconds) noticeTimer = setTimeout(() => notify(""), 1000 * seconds);
}

function show(sections) {
  const focused = document.activeElement;
  const edition = document.querySelector("[data-edition]")?.dataset.edition;
  const stated = byId("stated")?.textContent;
  for (const name in sections) {
    if (shown[name] === sections[name]) continue;
    const parsed = Object.assign(document.createElement("section"), { innerHTML: sections[name] });
    const section = byId(name);
    if (name in shown || parsed.innerHTML !== section.innerHTML) {
      // A field that is being typed in keeps its element, and with it the keyboard.
      if (section.contains(focused) && typed.has(focused.id) && sections[name]) {
        seen = "";
        continue;
      }
      section.replaceChildren(...parsed.childNodes);
    }
    shown[name] = sections[name];
  }
  for (const [id, text] of typed) if (byId(id) && byId(id) !== focused) byId(id).value = text;
  if (focused.id && !focused.isConnected) byId(focused.id)?.focus({ preventScroll: true });
  for (const link of document.querySelectorAll("[data-get]")) link.href = `${base}/${link.dataset.get}`;
  const news = byId("stated")?.textContent;
  if (stated && news && news !== stated && !pending) {
    notify(edition && byId("accept").textContent ? `${news} Check your payment, which scales with the price.` : news, "hint", 10);
  }
  if (edition && document.querySelector("[data-get=package]")) scrollTo({ top: 0 }); // just agreed
  const accept = byId("accept-terms");
  if (accept && accept.dataset.edition !== edition) {
    accept.disabled = true;
    setTimeout(() => (accept.disabled = false), REREAD_MS);
  }
}

async function ask(path, options) {
  const response = await fetch(`${base}/${path}`, options);
  if (response.status === 404) location.reload(); // the link no longer works
  const answer = response.status === 204 ? {} : await response.json();
  byId("offline").hidden = true;
  return answer;
}

const post = (request) => ask("act", { method: "POST", body: JSON.stringify(request) });

function act(send, done = "", fields = []) {
  turn += 1;
  document.body.ariaBusy = String(++pending > 0);
  actions = actions.then(async () => {
    try {
      const answer = await send();
      notify(answer.problem ?? done, answer.problem ? "warning" : "good");
      if (!answer.problem) for (const field of fields) typed.delete(field.id);
      delete shown.slider; // a refused move must spring back
      if (!typed.has("field-amount") && !isDragging) byId("slider").querySelector("form")?.reset();
      if (answer.sections && !isDragging) {
        seen = answer.seen;
        show(answer.sections);
      }
    } catch {
      seen = "";
      notify(NO_ANSWER);
    }
    document.body.ariaBusy = String(--pending > 0);
  });
}

async function poll() {
  const asked = turn;
  const isCalm = () => !pending && !isDragging && !isPressing && asked === turn;
  try {
    if (isCalm() && !document.hidden) {
      const answer = await ask(`view?seen=${seen}`, { signal: AbortSignal.timeout(30_000) });
      if (answer.sections && isCalm()) {
        seen = answer.seen;
        show(answer.sections);
      }
      byId("offline").hidden = !answer.problem;
      if (!answer.problem && byId("notice").textContent === NO_ANSWER) notify("The server is back. Check that your last action shows.", "hint", 10);
    }
  } catch {
    byId("offline").hidden = false;
  }
  setTimeout(poll, POLL_MS);
}

let isPreviewing = false;
async function preview(slider) {
  if (isPreviewing) return; // one request at a time; the loop below picks up the latest position
  isPreviewing = true;
  for (let sent; isDragging && sent !== slider.value; ) {
    sent = slider.value;
    const pause = new Promise((resolve) => setTimeout(resolve, PREVIEW_MS));
    const answer = await post({ action: "preview", amount: Number(sent) }).catch(() => ({}));
    if (isDragging && answer.sections) show(answer.sections);
    await pause;
  }
  isPreviewing = false;
}

function upload(input) {
  const [file] = input.files;
  input.value = "";
  if (!file) return;
  if (file.size > input.dataset.most) return notify(`${file.name}: it is larger than ${input.dataset.most / 1e6} MB. Save it as Parquet, or give it to the host in another way.`);
  notify(`Sending and reading ${file.name}…`, "hint");
  act(() => ask(`file?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file }), `${file.name} has arrived.`);
}

function hasUnsetPayment() {
  const field = byId("field-amount");
  return Boolean(field && typed.has(field.id) && field.value.trim() && field.value !== field.defaultValue);
}

function endDrag() {
  // A drag that ends where it began fires no change.
  setTimeout(() => {
    isPressing = false;
    if (isDragging) [isDragging, seen] = [false, ""];
  }, 50);
}

addEventListener("pointerdown", () => (isPressing = true));
addEventListener("pointerup", endDrag);
addEventListener("pointercancel", endDrag);

// An arrow key moves by a hundredth of the range, and a run of presses is saved as one move.
let keyTimer;
addEventListener("keydown", (event) => {
  const [slider, sign] = [event.target, { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key]];
  if (slider.type !== "range" || !sign) return;
  event.preventDefault();
  slider.valueAsNumber += sign * Math.max(slider.max / 100, slider.step);
  slider.dispatchEvent(new Event("input", { bubbles: true }));
  clearTimeout(keyTimer);
  keyTimer = setTimeout(() => slider.dispatchEvent(new Event("change", { bubbles: true })), KEY_PAUSE_MS);
});

addEventListener("input", ({ target }) => {
  if (target.type === "range") {
    isDragging = true;
    typed.delete("field-amount");
    byId("field-amount").value = target.value;
    preview(target);
  } else if (target.type !== "file") typed.set(target.id, target.value);
});

addEventListener("change", ({ target }) => {
  if (target.type === "file") upload(target);
  if (target.type !== "range") return;
  const amount = Number(target.value);
  isDragging = false;
  act(() => post({ action: "pay", amount }));
});

addEventListener("submit", (event) => {
  event.preventDefault();
  const [form, button] = [event.target, event.submitter?.dataset ?? {}];
  if (button.confirm && !confirm(button.confirm)) return;
  const fields = [...form.querySelectorAll("input[name]")];
  const request = { action: form.dataset.action, ...Object.fromEntries(fields.map((x) => [x.name, x.value])) };
  const send = async () => {
    const answer = await post(request);
    return button.then && !answer.problem ? post({ action: button.then }) : answer;
  };
  act(send, button.done ?? form.dataset.done, fields);
});

addEventListener("click", ({ target }) => {
  if (target.id === "notice") notify("");
  if (!target.matches("button[data-action]")) return;
  const { action, amount, edition } = target.dataset;
  if (action === "accept" && hasUnsetPayment()) {
    return notify(`You typed a payment of ${byId("field-amount").value}, but have not set it. Press Set, or empty that field, and then accept.`);
  }
  const request = { action, ...(amount && { amount: Number(amount) }), ...(edition && { edition: Number(edition) }) };
  typed.delete("field-amount");
  act(() => post(request));
});

show({});
poll();
