// Semi-symmetry for two parties: it compares the server's shares and utilities as they move.

const SAME_POINTS = 1e-5; // of share
const points = new Intl.NumberFormat("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
const fewPoints = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 2 });

class Pair {
  chosen = null; // two names; until the user chooses, the pair with the closest shares is shown

  constructor(element, redraw) {
    this.menus = [...element.querySelectorAll("select")];
    this.text = element.querySelector(".gaps");
    for (const menu of this.menus) {
      menu.onchange = () => {
        this.chosen = this.menus.map(({ selectedIndex }) => this.names[selectedIndex]);
        redraw();
      };
    }
  }

  describe({ parties, pair }) {
    const names = parties.map(({ name }) => name);
    if (JSON.stringify(names) !== JSON.stringify(this.names)) {
      this.names = names;
      for (const menu of this.menus) menu.replaceChildren(...parties.map(({ label }) => new Option(label)));
    }
    const chosen = this.chosen?.map((name) => names.indexOf(name));
    const shown = chosen && !chosen.includes(-1) ? chosen : pair.closest;
    this.menus.forEach((menu, at) => {
      if (menu.selectedIndex !== shown[at]) menu.selectedIndex = shown[at];
    });
  }

  draw(utilities, pair, money) {
    const [first, second] = this.menus.map(({ selectedIndex }) => selectedIndex);
    const [shareGap, utilityGap] = [pair.points, utilities].map((values) => values[first] - values[second]);
    const [size, amount] = [Math.abs(shareGap), money(Math.abs(utilityGap))];
    let text = `have equal shares, but their utilities differ by ${amount}.`;
    if (amount === money(0)) text = "have equal shares and equal utilities, whatever each pays.";
    if (first === second) text = "are one party. Choose two.";
    else if (size > SAME_POINTS) {
      const gaps = `${(size < 0.1 ? fewPoints : points).format(size)} points of share and ${amount} of utility`;
      text = `differ by ${gaps}: ${money(utilityGap / shareGap)} a point${pair.others}`;
    }
    setText(this.text, text);
  }
}
