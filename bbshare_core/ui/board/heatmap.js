// The flow of money or of rewards, on a canvas, with a tooltip for the pointer and for the arrow keys.

const HEAT = [108, 99, 217];
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const SMALLEST_LABELLED_ROW = 11;

// The two heatmaps. `key` names the server's matrix, and `most` the top of its scale.
const FLOWS = {
  money: {
    key: "flow",
    most: "mostFlow",
    title: "Who pays whom",
    legend: "the row pays the column",
    hint: "Drag a slider to see where the money goes.",
    tip: (payer, payee, amount) => (payee ? `${payer} pays ${payee} ${amount}` : `${payer} does not pay itself`),
  },
  rows: {
    key: "rewardFlow",
    most: "mostRewardFlow",
    title: "Whose rows each buys",
    legend: "buyers are on the left",
    hint: "Drag a slider to see whose rows it buys.",
    hasDiagonal: true,
    format: rowsFormat,
    tip: (buyer, seller, rows) =>
      seller ? `${buyer} buys ${rows} rows' worth from ${seller}` : `${buyer} gets ${rows} rows' worth of its own, free`,
  },
};

class Heatmap {
  constructor(card, redraw) {
    const plot = card.querySelector(".plot");
    this.card = card;
    this.canvas = plot.querySelector("canvas");
    this.tip = plot.querySelector(".tip");
    this.hint = plot.querySelector(".hint");
    this.cell = null; // [row, column] under the pointer or the keys
    this.width = 0;
    this.observer = new ResizeObserver(([entry]) => {
      this.width = entry.contentRect.width;
      redraw();
    });
    this.observer.observe(plot);

    this.switches = [...card.querySelectorAll(".switch button")];
    for (const button of this.switches) {
      button.onclick = () => {
        this.choose(button.value);
        redraw();
      };
    }
    this.choose("money");

    const point = (cell) => {
      this.cell = cell;
      redraw();
    };
    this.canvas.onpointermove = this.canvas.onpointerdown = ({ offsetX, offsetY }) => {
      const { left, top, across, down, size } = this.grid;
      const cell = [Math.floor((offsetY - top) / down), Math.floor((offsetX - left) / across)];
      point(cell.every((at) => at >= 0 && at < size) ? cell : null);
    };
    this.canvas.onpointerleave = this.canvas.onblur = () => point(null);
    this.canvas.onfocus = () => point(this.cell ?? [0, 1]);
    this.canvas.onkeydown = (event) => {
      const arrow = ARROWS[event.key];
      if (!arrow) return;
      event.preventDefault();
      const last = this.grid.size - 1;
      point((this.cell ?? [0, 0]).map((at, axis) => Math.max(0, Math.min(last, at + arrow[axis]))));
    };
  }

  choose(name) {
    const { title, legend, hint } = (this.kind = FLOWS[name]);
    for (const button of this.switches) button.ariaPressed = button.value === name;
    this.card.dataset.flow = name;
    setText(this.card.querySelector("h2 span"), title);
    setText(this.card.querySelector("h2 small"), legend);
    setText(this.hint, hint);
    this.canvas.ariaLabel = `Heatmap: ${title}. Use the arrow keys to read each cell.`;
  }

  // Colours and font are read when an answer comes, which a change of theme also brings.
  restyle() {
    const { color, fontFamily } = getComputedStyle(this.canvas);
    this.ink = color;
    this.font = fontFamily;
  }

  draw(values, data, money) {
    if (!this.width) return;
    const { kind } = this;
    const { held } = data;
    const [flow, most, format] = [values[kind.key], data[kind.most], kind.format ?? money];
    const size = data.parties.length;
    const [left, top] = [Math.min(100, this.width / 4), 24];
    const height = Math.max(224, Math.min(top + size * 12, 420));
    const [across, down] = [(this.width - left) / size, (height - top) / size];
    this.grid = { left, top, across, down, size };
    if (this.cell?.some((at) => at >= size)) this.cell = null;

    // The names in the margins are drawn again only when they would look different.
    const margins = [this.width, devicePixelRatio, this.ink, held, data.parties.map(({ label }) => label)];
    const look = JSON.stringify([...margins, document.fonts.status]);
    const pen = this.pen(height);
    if (look !== this.look) {
      [this.look, this.valueFont] = [look, null];
      pen.clearRect(0, 0, this.width, height);
      this.drawNames(pen, data.parties, held);
    }
    pen.clearRect(left - 1, top - 1, this.width, height);
    this.drawCells(pen, flow, most);
    this.drawValues(pen, flow, most, format);
    this.drawTip(pen, flow, data.parties, format);
    this.hint.hidden = flow.some((amount) => amount > 0) || !data.parties.some(({ cap }) => cap);
  }

  pen(height) {
    const { canvas, width } = this;
    const scale = devicePixelRatio;
    const [wide, high] = [Math.round(width * scale), Math.round(height * scale)];
    if (canvas.width !== wide || canvas.height !== high) {
      [canvas.width, canvas.height, canvas.style.height] = [wide, high, `${height}px`];
    }
    const pen = canvas.getContext("2d");
    pen.setTransform(scale, 0, 0, scale, 0, 0);
    pen.textBaseline = "middle";
    return pen;
  }

  // One pixel a cell, scaled up: far cheaper than thousands of rectangles.
  drawCells(pen, flow, most) {
    const { left, top, across, down, size } = this.grid;
    if (this.pixels?.width !== size) {
      this.pixels = new ImageData(size, size);
      this.cells = new OffscreenCanvas(size, size);
      for (let at = 0; at < size * size; at++) this.pixels.data.set(HEAT, 4 * at);
    }
    flow.forEach((amount, at) => {
      // A square root, so that small amounts can still be told from none.
      const heat = 0.06 + 0.66 * Math.sqrt(Math.max(0, Math.min(1, amount / (most || 1))));
      this.pixels.data[4 * at + 3] = this.kind.hasDiagonal || at % (size + 1) ? 255 * heat : 0;
    });
    this.cells.getContext("2d").putImageData(this.pixels, 0, 0);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(this.cells, left, top, size * across, size * down);
    const gap = size <= 12 ? 2 : 1;
    for (let at = 1; at <= size && size <= 30; at++) {
      pen.clearRect(left + at * across - gap, top, gap, size * down);
      pen.clearRect(left, top + at * down - gap, size * across, gap);
    }
  }

  // In full where the largest amount fits a cell, else shortened, else left to the tooltip.
  drawValues(pen, flow, most, inFull) {
    const { left, top, across, down, size } = this.grid;
    if (down < 14 || across < 26) return;
    const font = `${size <= 6 ? 13 : 11}px ${this.font}`;
    if (this.valueFont !== font) pen.font = this.valueFont = font; // setting it costs a style pass
    pen.fillStyle = this.ink;
    pen.textAlign = "center";
    const fits = (format) => pen.measureText(format(most)).width <= across - 8;
    const format = [inFull, compact.format].find(fits);
    if (!format) return;
    const none = inFull(0);
    flow.forEach((amount, at) => {
      if (amount <= 0 || inFull(amount) === none) return;
      const [x, y] = [left + ((at % size) + 0.5) * across, top + (Math.floor(at / size) + 0.5) * down];
      pen.fillText(format(amount), x - 1, y, across - 4);
    });
  }

  drawNames(pen, parties, held) {
    const { left, top, across, down } = this.grid;
    const everyRow = Math.ceil(SMALLEST_LABELLED_ROW / down);
    const everyColumn = Math.ceil(38 / across);
    pen.font = `${down < 16 ? 10.5 : 12}px ${this.font}`;
    parties.forEach(({ label, colour }, at) => {
      pen.fillStyle = colour;
      pen.fillRect(left - 6, top + at * down, 3, down - 1);
      pen.fillRect(left + at * across, top - 6, across - 1, 3);
      pen.fillStyle = this.ink;
      // Where not all names fit, those shown include the party whose slider is held.
      if ((at - (held ?? 0)) % everyRow === 0) {
        pen.textAlign = "right";
        pen.fillText(this.fit(pen, label, left - 12), left - 10, top + (at + 0.5) * down);
      }
      if (at % everyColumn === 0 && at + everyColumn <= parties.length) {
        const crowded = everyColumn > 1;
        pen.textAlign = crowded ? "left" : "center";
        const x = left + (at + (crowded ? 0 : 0.5)) * across;
        pen.fillText(this.fit(pen, label, everyColumn * across - 4), x, 9);
      }
    });
  }

  drawTip(pen, flow, parties, format) {
    this.tip.hidden = !this.cell;
    if (!this.cell) return;
    const { left, top, across, down, size } = this.grid;
    const [row, column] = this.cell;
    const [x, y] = [left + column * across, top + row * down];
    pen.strokeStyle = this.ink;
    pen.strokeRect(x, y, across - 1, down - 1);
    const other = row === column ? null : parties[column].name;
    setText(this.tip, this.kind.tip(parties[row].name, other, format(flow[row * size + column])));
    Object.assign(this.tip.style, { left: `${x + across / 2}px`, top: `${y}px` });
  }

  // Long names often differ only at the end, so they are shortened in the middle.
  fit(pen, name, room) {
    const letters = [...name];
    let text = name;
    for (let kept = Math.min(letters.length - 1, 30); kept > 1 && pen.measureText(text).width > room; kept--) {
      const tail = Math.floor(kept / 2);
      text = `${letters.slice(0, kept - tail).join("")}…${letters.slice(-tail).join("")}`;
    }
    return text;
  }
}
