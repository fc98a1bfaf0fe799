// The two conversations with the server, each with one message in flight and nothing lost meanwhile:
// previews while a slider moves, over HTTP, and saves, through Streamlit.

const PREVIEW_EVERY_MS = 50;
const RESEND_AFTER_MS = 2500;

class Link {
  // `fetchPreview` gives a promise of a picture, and `showPreview` takes that picture.
  constructor(fetchPreview, showPreview) {
    Object.assign(this, { fetchPreview, showPreview });
    this.edits = {}; // sliders moved here that the server has not yet saved, by position
    this.held = null;
    this.saves = []; // saves that wait their turn, each with its action or null
    this.inFlight = null;
    this.sent = 0;
    this.prefix = Math.random().toString(36).slice(2);
  }

  get edited() {
    return Object.keys(this.edits).length > 0;
  }

  get busy() {
    return Boolean(this.inFlight) || this.edited;
  }

  move(party, amount) {
    this.held = party;
    this.edits[party] = amount;
    this.preview();
  }

  async preview() {
    this.moved = true;
    if (this.previewing) return;
    this.previewing = true;
    while (this.moved && this.edited) {
      this.moved = false;
      const pause = new Promise((resolve) => setTimeout(resolve, PREVIEW_EVERY_MS));
      // A preview that fails is only missed: the save that follows brings the truth, or the reason.
      const picture = await this.fetchPreview({ edits: this.edits, held: this.held }).catch(() => null);
      if (picture && this.edited) this.showPreview(picture);
      await pause;
    }
    this.previewing = false;
  }

  save(action = null) {
    const onItsWay = this.inFlight?.edits ?? {};
    const unsaved = Object.entries(this.edits).some(([party, amount]) => onItsWay[party] !== amount);
    if (action || (unsaved && !this.saves.length)) this.saves.push(action);
    this.pump();
  }

  // Returns the save that this answers, if it answers one.
  answered(id) {
    const message = this.inFlight?.id === id ? this.inFlight : null;
    if (message) {
      clearInterval(this.timer);
      this.inFlight = null;
      // An edit made since the message left is newer than the answer, and stays.
      for (const [party, amount] of Object.entries(message.edits)) {
        if (this.edits[party] === amount) delete this.edits[party];
      }
      this.pump();
    }
    this.preview();
    return message;
  }

  pump() {
    if (this.inFlight || !this.saves.length) return;
    const id = `${this.prefix}-${++this.sent}`;
    const message = { id, edits: { ...this.edits }, held: this.held, action: this.saves.shift() };
    this.inFlight = message;
    this.post(message);
    // The server acts on an id only once, so a message that may have been lost can go again.
    let attempt = 0;
    this.timer = setInterval(() => this.post({ ...message, attempt: ++attempt }), RESEND_AFTER_MS);
  }
}
