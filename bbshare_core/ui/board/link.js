// The board's requests: previews while a slider moves, and a save when it is released.

const PREVIEW_EVERY_MS = 50;

class Link {
  edits = new Map(); // amounts set here that the server has not yet saved, by party name
  sent = new Map(); // those of them that are on their way
  held = null;

  constructor(board) {
    this.board = board;
  }

  get busy() {
    return this.edits.size > 0 || connection.pending > 0;
  }

  request(action, edits) {
    const { deal, scenario, netted } = this.board.data;
    return { action, deal, scenario, netted, edits, held: this.held };
  }

  move(party, amount) {
    this.held = party;
    this.edits.set(party, amount);
    this.preview();
  }

  // One preview is in flight at a time. One that fails is only missed: the save gives the reason.
  async preview() {
    this.moved = true;
    if (this.previewing) return;
    this.previewing = true;
    while (this.moved && this.edits.size) {
      this.moved = false;
      const pause = new Promise((resolve) => setTimeout(resolve, PREVIEW_EVERY_MS));
      const request = this.request("preview", [...this.edits]);
      const answer = await connection.ask(request);
      if (!answer.problem && this.edits.size) this.board.update(request, answer);
      await pause;
    }
    this.previewing = false;
  }

  async save() {
    const edits = [...this.edits].filter(([party, amount]) => this.sent.get(party) !== amount);
    if (!edits.length) return;
    for (const [party, amount] of edits) this.sent.set(party, amount);
    await this.send("save", edits);
  }

  async send(action, edits = []) {
    const request = this.request(action, edits);
    const saving = connection.change(() => request);
    this.board.redraw();
    const answer = await saving;
    // Another tab's change may have caused a refusal, and must not then count as its end.
    if (answer.problem && !answer.offline) await connection.ask({ action: "status" });
    // An edit made since the request left is newer than the answer, and stays.
    for (const [party, amount] of edits) {
      for (const amounts of [this.edits, this.sent]) if (amounts.get(party) === amount) amounts.delete(party);
    }
    this.board.saved(request, answer);
    this.preview();
  }
}
