// The tab's one connection to the stored deal, shared by the Undo buttons and the board.

class Connection {
  status = { revision: 0 }; // the latest known state of the history
  queue = Promise.resolve();
  pending = 0; // changes that are on their way
  problem = ""; // a refusal that no board was there to show
  board = null;
  onstatus = () => {};

  // `page` is the data that Streamlit has just sent.
  follow(page) {
    if (page.deal !== this.deal) this.status = page.status;
    Object.assign(this, { deal: page.deal, author: page.author });
    this.learn(page.status);
  }

  learn(status) {
    if (status.revision < this.status.revision) return;
    this.status = status;
    this.onstatus();
  }

  async ask(request) {
    const { deal = this.deal } = request;
    const body = JSON.stringify({ deal, author: this.author, ...request });
    // Beside the page, for a proxy's sub-path, but without any password in it, which fetch refuses.
    const route = new URL("deal-sync", location.origin + location.pathname);
    try {
      // With keepalive, a save outlives a reload.
      const response = await fetch(route, { method: "POST", body, keepalive: request.action === "save" });
      const answer = await response.json();
      if (answer.status && deal === this.deal) this.learn(answer.status);
      return answer;
    } catch {
      return { offline: true, problem: "The server did not answer, so that change was not saved. Try again." };
    }
  }

  // Changes go one at a time, in order. `request` is called when its turn comes.
  change(request) {
    this.pending++;
    this.queue = this.queue.then(() => this.ask(request())).finally(() => this.pending--);
    return this.queue;
  }
}

const connection = (window.bbshareConnection ??= new Connection());
