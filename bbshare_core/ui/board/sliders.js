// One row per party: its slider and number box, and its gain, and its reward and payoff bars.

const SAVE_AFTER_KEYS_MS = 300;

// Reads the server's table of `values` by `sizes` along straight lines. It is flat after its end.
function readOff(sizes, values, size) {
  const next = sizes.findIndex((corner) => corner > size);
  if (next <= 0) return values.at(next);
  const part = (size - sizes[next - 1]) / (sizes[next] - sizes[next - 1]);
  return values[next - 1] + part * (values[next] - values[next - 1]);
}

class PartyRow {
  constructor(template, position, board) {
    this.element = template.content.firstElementChild.cloneNode(true);
    const find = (selector) => this.element.querySelector(selector);
    this.name = find(".name");
    this.share = find(".share");
    this.note = find(".note");
    this.slider = find("[type=range]");
    this.box = find("[type=number]");
    this.free = find(".free");
    this.bought = find(".bought");
    this.rows = find(".reward output");
    this.payoffBar = find(".payoff i");
    this.payoff = find(".payoff output");
    this.utility = find(".utility");
    this.gain = find(".gain");
    this.enough = find(".enough");
    this.position = position;
    this.listen(board);
  }

  listen(board) {
    const { slider, box } = this;
    const { link } = board;
    let timer = null;
    slider.onpointerdown = () => {
      clearTimeout(timer);
      this.dragging = true;
    };
    slider.oninput = () => {
      // Round amounts, but never so coarse that a key press could fail to move the thumb.
      const step = Math.min(board.data.step, 10 ** Math.floor(Math.log10(this.cap / 100)));
      const snapped = Number((Math.round(slider.valueAsNumber / step) * step).toFixed(12));
      const atEnd = slider.valueAsNumber >= this.cap * (1 - 1e-9);
      board.move(this.party, atEnd ? this.cap : Math.min(snapped, this.cap));
    };
    const release = () => {
      clearTimeout(timer);
      this.dragging = false;
      // A press on another slider takes the focus from this one, and saves when it is released.
      if (!board.rows.some((row) => row.dragging)) link.save();
      board.redraw();
    };
    slider.onpointerup = slider.onpointercancel = slider.onblur = release;
    // Each key press is a change of its own; a run of them is saved as one step.
    slider.onchange = () => {
      clearTimeout(timer);
      timer = setTimeout(release, SAVE_AFTER_KEYS_MS);
    };

    const setTyping = (typing) => {
      this.typing = typing;
      box.toggleAttribute("data-saved", !typing); // then Ctrl+Z is the deal's Undo, not the text's
    };
    setTyping(false);
    box.oninput = () => {
      setTyping(true);
      board.retry(this.party);
    };
    this.commit = box.onchange = box.onblur = () => {
      if (this.typing && Number.isFinite(box.valueAsNumber)) link.edits.set(this.party, box.valueAsNumber);
      setTyping(false);
      release();
    };
  }

  describe(party, data) {
    const label = `${data.reinvesting ? "Own money" : "Payment"} of ${party.name}`;
    this.party = party.name;
    this.cap = party.cap;
    const clauses = party.note.split(/(?=; )/);
    [...this.note.children].forEach((span, i) => setText(span, clauses[i] ?? ""));
    if (this.note.title !== party.note) this.note.title = party.note;
    this.describeGain(data.worth?.parties.find(({ name }) => name === party.name));
    const look = JSON.stringify([party.name, party.label, party.share, party.cap, party.freeRows, data.cases, data.frozen, label]);
    if (look === this.look) return;
    this.look = look;
    this.element.style.setProperty("--colour", party.colour);
    // The end of a long name stays in sight, since that is often where names differ.
    const letters = [...party.label];
    const cut = letters.length > 10 && party.label === party.name ? letters.length - 5 : letters.length;
    this.name.firstChild.textContent = letters.slice(0, cut).join("");
    this.name.lastChild.textContent = letters.slice(cut).join("");
    this.name.title = party.name;
    this.share.textContent = party.share;
    this.slider.max = this.box.max = party.cap;
    this.slider.disabled = this.box.disabled = party.cap === 0 || data.frozen;
    this.slider.ariaLabel = label;
    this.box.ariaLabel = `${label}, as a number`;
    this.free.style.transform = `scaleX(${party.freeRows / data.cases})`;
    this.bought.parentElement.title = `${counts.format(party.freeRows)} of ${counts.format(data.cases)} rows are free`;
    this.amount = null;
  }

  describeGain(curve) {
    const place = curve?.enoughPayment / this.cap;
    if (curve === this.curve && Object.is(place, this.place)) return;
    Object.assign(this, { curve, place });
    this.gain.hidden = !curve;
    this.enough.hidden = !curve || curve.enoughPayment === null || !(place <= 1 + 1e-3);
    this.enough.style.setProperty("--enough", Math.min(place, 1) || 0);
    this.gain.title = curve?.enoughText ?? "";
  }

  draw(amount, values, data, money) {
    const at = this.position;
    if (amount !== this.amount) {
      this.amount = amount;
      this.slider.ariaValueText = money(amount);
      this.slider.style.setProperty("--filled", `${this.cap && (100 * amount) / this.cap}%`);
    }
    if (!this.dragging && this.slider.valueAsNumber !== amount) this.slider.value = amount;
    const typed = amount.toFixed(data.money.decimals);
    if (!this.typing && this.box.value !== typed) this.box.value = typed;
    this.bought.style.transform = `scaleX(${values.rows[at] / data.cases})`;
    this.payoffBar.style.transform = `scaleX(${values.payoff[at] / (data.mostPayoff || 1)})`;
    setText(this.rows, counts.format(values.rows[at]));
    setText(this.payoff, money(values.payoff[at], true));
    const { curve } = this;
    if (curve) {
      const points = readOff(curve.rows, curve.points, values.exactRows[at]).toFixed(1);
      const { lowerEnds: ends } = curve;
      const unclear = points > 0 && ends && readOff(ends.rows, ends.gains, values.exactRows[at]) <= 0;
      const doubt = data.worth.outdated ? ", outdated" : unclear ? "?" : "";
      const gain = `Gain ${points > 0 ? "+" : ""}${points} points${doubt}`;
      setText(this.gain, curve.unmeasured ? "Gain not measured" : gain);
    }
    const surplus = curve?.worth && readOff(curve.rows, curve.worth, values.exactRows[at]) + values.payoff[at];
    setText(this.utility, curve?.worth ? money(surplus, true) : money(values.utility[at]));
    this.utility.classList.toggle("loses", surplus < -0.5 * 10 ** -data.money.decimals);
  }
}
