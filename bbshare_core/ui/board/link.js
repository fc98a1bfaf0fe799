// The conversation with the server: one message in flight, and nothing lost while it is.

const RESEND_AFTER_MS = 2500;

class Link {
  constructor() {
    this.edits = {}; // sliders moved here that the server has not yet saved, by position
    this.held = null;
    this.saves = []; // saves that wait their turn, each with its action or null
    this.changed = false;
    this.inFlight = null;
    this.sent = 0;
    this.prefix = Math.random().toString(36).slice(2);
  }

  // Taking hold of a slider asks for its slopes before it moves.
  hold(party) {
    if (this.held === party) return;
    this.held = party;
    this.changed = true;
    this.pump();
  }

  move(party, amount) {
    this.held = party;
    this.edits[party] = amount;
    this.changed = true;
    this.pump();
  }

  save(action = null) {
    const onItsWay = this.inFlight?.save ? this.inFlight.edits : {};
    const unsaved = Object.entries(this.edits).some(([party, amount]) => onItsWay[party] !== amount);
    if (action || (unsaved && !this.saves.length)) this.saves.push(action);
    this.pump();
  }

  get busy() {
    return Boolean(this.inFlight) || Object.keys(this.edits).length > 0;
  }

  // Returns the save that this answers, if it answers one.
  answered(id) {
    const message = this.inFlight;
    if (message?.id !== id) return null;
    clearInterval(this.timer);
    this.inFlight = null;
    if (message.save) {
      // An edit made since the message left is newer than the answer, and stays.
      for (const [party, amount] of Object.entries(message.edits)) {
        if (this.edits[party] === amount) delete this.edits[party];
      }
    }
    this.pump();
    return message.save ? message : null;
  }

  pump() {
    if (this.inFlight || !(this.changed || this.saves.length)) return;
    const message = {
      id: `${this.prefix}-${++this.sent}`,
      edits: { ...this.edits },
      held: this.held,
      save: this.saves.length > 0,
      action: this.saves.shift() ?? null,
    };
    this.changed = false;
    this.inFlight = message;
    this.post(message);
    // The server acts on an id only once, so a message that may have been lost can go again.
    let attempt = 0;
    this.timer = setInterval(() => this.post({ ...message, attempt: ++attempt }), RESEND_AFTER_MS);
  }
}
