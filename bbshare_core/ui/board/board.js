// The board: it draws the server's numbers, moved along the server's slopes between answers.

const STATUS_TEXT = { holds: "✓ holds", fails: "✕ fails", "n/a": "n/a" };
const MOST_ROWS_IN_SIGHT = 6;
const FOLLOW_IN_VIEW_MS = 120;
const FOLLOW_OUT_OF_VIEW_MS = 3000;

class Board {
  constructor(root) {
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    this.link = new Link(this);
    this.rows = [];
    this.answers = 0;
    this.heatmap = new Heatmap(this.find(".flow"), () => this.redraw());
    this.pair = new Pair(this.find(".pair"), () => this.redraw());
    this.below = new IntersectionObserver((entries) => (this.chartsInView = entries.at(-1).isIntersecting));
    this.below.observe(this.find(".below"));
    this.inSight = new WeakSet();
    this.sight = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) this.inSight[isIntersecting ? "add" : "delete"](target);
    });
    this.buttons = {};
    for (const button of root.querySelectorAll("[data-action]")) {
      this.buttons[button.dataset.action] = button;
      const { action } = button.dataset;
      button.onclick = () => (action === "net" ? this.toggleNetted() : this.link.send(action));
    }
    connection.board = this;
  }

  // `page` is what Streamlit sends. It may be older than the answer to a save.
  receive(page, toggleNetted) {
    this.toggleNetted = toggleNetted;
    this.heatmap.restyle();
    connection.follow(page);
    if (!this.shows(page)) {
      // What was being typed or dragged was meant for the earlier deal or scenario.
      for (const row of this.rows) row.typing = row.dragging = false;
      this.link.edits.clear();
      this.report("");
    }
    if (!this.shows(page) || page.status.revision >= this.data.status.revision) this.show(page);
    this.link.preview();
  }

  shows({ deal, scenario }) {
    return deal === this.data?.deal && scenario === this.data.scenario;
  }

  update(request, answer) {
    if (this.shows(request) && answer.status.revision >= this.data.status.revision) this.show({ ...this.data, ...answer });
  }

  saved(request, answer) {
    if (connection.board !== this) connection.problem = answer.problem ?? "";
    this.report(answer.problem ?? "", request.edits.map(([party]) => party));
    if (!answer.problem) {
      this.lastSave = { revision: answer.status.revision, time: Date.now() };
      this.update(request, answer);
    }
    this.redraw();
  }

  // A refusal stays until the deal changes, or until one of its `parties` is given another amount.
  report(problem, parties = []) {
    this.refusal = problem ? { parties, revision: connection.status.revision } : null;
    setText(this.find(".problem"), problem);
    this.find(".problem").hidden = !problem;
  }

  retry(party) {
    if (this.refusal?.parties.includes(party)) this.report("");
  }

  show(data) {
    if (data.status.revision > this.refusal?.revision) this.report("");
    this.data = data;
    this.money = moneyFormat(data.money);
    this.root.dataset.answers = ++this.answers;
    this.describe(data);
    this.redraw();
  }

  describe(data) {
    if (this.rows.length !== data.parties.length) {
      this.link.save(); // a drag ends with its row
      const template = this.find(".party-template");
      this.rows = data.parties.map((_, position) => new PartyRow(template, position, this));
      this.find(".rows").replaceChildren(...this.rows.map((row) => row.element));
      this.sight.disconnect();
      for (const row of this.rows) this.sight.observe(row.element);
    }
    this.rows.forEach((row, position) => row.describe(data.parties[position], data));
    this.pair.describe(data);
    const surplus = Boolean(data.worth?.hasSurplus);
    this.find(".heading .utility").hidden = surplus;
    this.find(".heading .surplus").hidden = !surplus;
    this.root.classList.toggle("with-gains", Boolean(data.worth));
    this.root.classList.toggle("outdated", Boolean(data.worth?.outdated));
    const ends = surplus
      ? data.worth.parties.flatMap(({ worth }) => worth.map((value) => Math.abs(value) + data.mostPayoff))
      : data.values.utility;
    const widest = this.money(-Math.max(data.mostPayoff, ...ends)).length;
    this.root.style.setProperty("--amount", `${Math.max(10, widest)}ch`);
    this.root.style.setProperty("--count", `${counts.format(data.cases).length}ch`);
    setText(this.find(".sentence"), data.sentence);
    this.find(".sentence").title = data.sentence; // long names can push its end out of sight
    const scrolls = data.parties.length > MOST_ROWS_IN_SIGHT;
    const heading = data.agreed ? "Party, agreed share" : "Party and share";
    setText(this.find(".count"), scrolls ? `${heading} (${data.parties.length}: scroll)` : heading);
    setText(this.find(".chosen"), data.reinvesting ? "Own money, added to its income" : "Payment");
    this.buttons.nobody.disabled = this.buttons.everybody.disabled = data.frozen || !data.parties.some(({ cap }) => cap);
    this.buttons.net.ariaPressed = data.netted;

    const list = this.find(".checks");
    data.checks.forEach((check, position) => {
      const item = list.children[position]
        ?? list.appendChild(this.find(".check-template").content.firstElementChild.cloneNode(true));
      item.dataset.status = check.status;
      setText(item.querySelector(".status"), STATUS_TEXT[check.status]);
      setText(item.querySelector("b"), check.title);
      setText(item.querySelector(".meaning"), check.meaning);
      setText(item.querySelector(".detail"), check.detail);
    });
  }

  // Redrawing the Plotly charts stalls the page, so it waits until no slider is held. After this
  // board's own save it also waits until the charts are in view or the user pauses.
  postponesRedraw() {
    if (this.link.busy || this.rows.some((row) => row.dragging)) return true;
    const delay = this.chartsInView ? FOLLOW_IN_VIEW_MS : FOLLOW_OUT_OF_VIEW_MS;
    return connection.status.revision === this.lastSave?.revision && Date.now() - this.lastSave.time < delay;
  }

  move(party, amount) {
    this.retry(party);
    this.link.move(party, amount);
    this.redraw();
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
    });
  }

  draw() {
    const { data, money } = this;
    const amounts = data.amounts.map((amount, party) => this.link.edits.get(data.parties[party].name) ?? amount);
    const ahead = data.slopes ? amounts[data.held] - data.amounts[data.held] : 0;
    const values = { ...data.values };
    if (ahead && amounts[data.held] >= 0 && amounts[data.held] <= data.parties[data.held].cap) {
      for (const [key, slopes] of Object.entries(data.slopes)) {
        values[key] = values[key].map((value, at) => value + slopes[at] * ahead);
      }
    }
    // In a drag, rows that are scrolled out of sight wait for the release.
    const dragging = this.rows.some((row) => row.dragging);
    this.rows.forEach((row, party) => {
      if (!dragging || this.inSight.has(row.element)) row.draw(amounts[party], values, data, money);
    });
    this.heatmap.draw(values, data, money);
    this.pair.draw(values.exactUtility, data.pair, money);
    this.root.ariaBusy = this.link.busy;
  }

  close() {
    for (const row of this.rows) row.commit();
    if (connection.board === this) connection.board = null;
    this.below.disconnect();
    this.sight.disconnect();
    this.heatmap.observer.disconnect();
  }
}

const boards = new WeakMap();

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".board");
  if (!boards.has(root)) boards.set(root, new Board(root));
  const board = boards.get(root);
  board.receive(JSON.parse(data), () => setTriggerValue("net", true));
  return () => {
    board.close();
    boards.delete(root);
  };
}
