// Undo and Redo, and the watch that redraws the page when the stored deal has changed.

const POLL_MS = 800;
const CHECK_MS = 60;
const ASK_AGAIN_MS = 2500;
const RUNNING = "[data-test-script-state=running], [data-test-script-state=rerunRequested]";
// Here Ctrl+Z belongs to the text being typed.
const TEXT_FIELD = "textarea, input:not([type=range], [type=checkbox], [type=radio], [data-saved])";

class HistoryBar {
  constructor(root) {
    this.root = root;
    this.buttons = [...root.querySelectorAll("button")];
    for (const button of this.buttons) button.onclick = () => this.step(button.value);
    this.closing = new AbortController();
    const { signal } = this.closing;
    addEventListener("keydown", (event) => this.onKey(event), { signal });
    document.addEventListener("visibilitychange", () => this.poll(), { signal });
    this.timers = [setInterval(() => this.poll(), POLL_MS), setInterval(() => this.check(), CHECK_MS)];
  }

  receive(page, refresh) {
    Object.assign(this, { drawn: page.status.revision, refresh, askedAt: 0 });
    connection.onstatus = () => this.label();
    connection.follow(page);
    this.label();
  }

  label() {
    for (const button of this.buttons) {
      const change = connection.status[button.value];
      button.disabled = !change;
      button.querySelector("span").textContent = change || `Nothing to ${button.value}`;
      button.title = change && `${change} (${button.ariaKeyShortcuts})`;
    }
  }

  onKey(event) {
    const isUndoKey = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z";
    if (!isUndoKey || event.composedPath()[0].matches?.(TEXT_FIELD)) return;
    event.preventDefault();
    this.step(event.shiftKey ? "redo" : "undo");
  }

  async step(action) {
    connection.board?.link.save();
    const answer = await connection.change(() => {
      const expected = connection.status[action];
      return expected ? { action, expected } : { action: "status" };
    });
    connection.problem = answer.problem ?? "";
  }

  async poll() {
    if (this.polling || document.hidden || connection.pending) return;
    this.polling = true;
    const { deal, status } = connection;
    const answer = await connection.ask({ action: "status" });
    this.polling = false;
    // The next page says what became of a deal that can no longer be read.
    if (answer.problem && !answer.offline) this.unreadable ??= deal;
    if (connection.status.revision > status.revision) connection.board?.link.preview();
  }

  check() {
    const behind = connection.status.revision > this.drawn || this.unreadable === connection.deal;
    const due = Boolean(behind || connection.problem) && !connection.board?.postponesRedraw();
    this.root.ariaBusy = due || connection.pending > 0;
    if (!due || connection.pending || document.querySelector(RUNNING) || Date.now() - this.askedAt < ASK_AGAIN_MS) return;
    this.askedAt = Date.now();
    this.refresh({ problem: connection.problem });
    connection.problem = "";
    this.unreadable = null;
  }

  close() {
    this.closing.abort();
    this.timers.forEach(clearInterval);
  }
}

const bars = new WeakMap();

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".history");
  if (!bars.has(root)) bars.set(root, new HistoryBar(root));
  const bar = bars.get(root);
  bar.receive(JSON.parse(data), (message) => setTriggerValue("refresh", message));
  return () => {
    bar.close();
    bars.delete(root);
  };
}
