// Draws a frame's board.

import { Lens, ROOM_FOR_MARKS } from "./lens.js";
import { amount, DIRECTIONS, highlight, HOLD, marks, MOUNTAIN } from "./words.js";

// The smallest side of a cell, in CSS pixels, at which each detail is drawn.
const ROOM_FOR_GRID = 10;
export const ROOM_FOR_NUMBERS = 20;

export class Board {
  lens = new Lens();

  constructor(canvas, style) {
    Object.assign(this, { canvas, style, pen: canvas.getContext("2d") });
    this.scratch = new OffscreenCanvas(1, 1).getContext("2d");
  }

  /** The row and column under the pointer. */
  cellAt(event) {
    const { top, left, rows, cols } = this.lens;
    const box = this.canvas.getBoundingClientRect();
    const place = (offset, count) => Math.min(count - 1, Math.max(0, Math.floor((cols * offset) / box.width)));
    return [top + place(event.clientY - box.top, rows), left + place(event.clientX - box.left, cols)];
  }

  draw(frame, { numbers, dots, turns, beliefs, actionValues, shadeLimits }) {
    this.shadeOf = (units) => {
      let shade = 0;
      while (units > shadeLimits[shade]) shade++;
      return shade;
    };
    this.drawCells(frame);
    this.drawFog(frame);
    if (dots) this.drawDots(frame);
    this.drawTerrain(frame);
    this.drawOutlines(frame);
    if (turns && !frame.over && this.room >= ROOM_FOR_NUMBERS) this.drawPending(frame);
    if (numbers && this.room >= ROOM_FOR_NUMBERS) this.drawNumbers(frame);
    if (beliefs && frame.cells.belief && this.room >= ROOM_FOR_MARKS) this.drawBeliefs(frame);
    if (turns && frame.last && frame.last.direction !== HOLD) this.drawArrow(frame.last);
    if (turns && !frame.over) this.drawDecision(frame, actionValues);
  }

  /**
   * Sizes the canvas. Cells are whole pixels, so that their edges stay sharp. Where that would
   * leave much of the stage empty, they are drawn a pixel larger and scaled down.
   */
  fit(frame) {
    const { canvas, lens } = this;
    lens.fit(frame, canvas.parentElement.clientWidth, canvas.parentElement.clientHeight);
    const exact = lens.room * devicePixelRatio;
    const isSharp = Math.floor(exact) > 0.92 * exact;
    this.side = isSharp ? Math.floor(exact) : Math.ceil(exact);
    this.room = isSharp ? this.side / devicePixelRatio : lens.room;
    this.pixel = this.side / this.room;
    if (canvas.width !== this.side * lens.cols || canvas.height !== this.side * lens.rows) {
      Object.assign(canvas, { width: this.side * lens.cols, height: this.side * lens.rows });
    }
    Object.assign(canvas.style, { width: `${this.room * lens.cols}px`, height: `${this.room * lens.rows}px` });
  }

  /** Where a row and a column of the board are on the canvas. */
  pointAt(row, col) {
    return [(col - this.lens.left) * this.side, (row - this.lens.top) * this.side];
  }

  blank(width, height = width) {
    Object.assign(this.scratch.canvas, { width, height });
    return this.scratch;
  }

  /** Fill the cells that are `marked`, with one rectangle for each run of them in a row. */
  fillRuns(frame, marked) {
    let first = 0;
    this.eachCell(frame, (cell, x, y) => {
      if (!marked(cell)) return;
      if (x === 0 || !marked(cell - 1)) first = x;
      if (x + this.side === this.canvas.width || !marked(cell + 1)) this.pen.fillRect(first, y, x + this.side - first, this.side);
    });
  }

  /** Visits the cells on the screen. */
  eachCell(frame, visit) {
    const { side, lens: { top, left, rows, cols } } = this;
    for (let row = top; row < top + rows; row++) {
      for (let col = left; col < left + cols; col++) visit(row * frame.cols + col, (col - left) * side, (row - top) * side, row, col);
    }
  }

  /** Draws a pixel for each cell and scales up: 10,000 rectangles take longer than a round. */
  drawCells(frame) {
    const { pen, side, lens: { rows, cols } } = this;
    const { owner, supplied, units } = frame.cells;
    const image = new ImageData(cols, rows);
    image.data.fill(255);
    let place = 0;
    this.eachCell(frame, (cell) => image.data.set(this.style.cells[owner[cell]][supplied[cell]][this.shadeOf(units[cell])], 4 * place++));
    this.blank(cols, rows).putImageData(image, 0, 0);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(this.scratch.canvas, 0, 0, this.canvas.width, this.canvas.height);
    if (this.room < ROOM_FOR_GRID) return;
    pen.fillStyle = this.style.colours.background;
    for (let at = side; at < Math.max(this.canvas.width, this.canvas.height); at += side) {
      pen.fillRect(at, 0, 1, this.canvas.height);
      pen.fillRect(0, at, this.canvas.width, 1);
    }
  }

  /** Haze and hatching, so that an unseen cell cannot pass for an empty or a cut-off one. */
  drawFog(frame) {
    const { pen, side } = this;
    Object.assign(pen, { fillStyle: "rgb(112 120 134 / 50%)", strokeStyle: "rgb(255 255 255 / 16%)", lineWidth: this.pixel });
    this.fillRuns(frame, (cell) => !frame.cells.visible[cell]);
    if (this.room < ROOM_FOR_NUMBERS) return;
    pen.beginPath();
    this.eachCell(frame, (cell, x, y) => {
      if (frame.cells.visible[cell]) return;
      for (const reach of [side / 3, (2 * side) / 3, side]) {
        pen.moveTo(x + reach, y);
        pen.lineTo(x, y + reach);
        pen.moveTo(x + side - reach, y + side);
        pen.lineTo(x + side, y + side - reach);
      }
    });
    pen.stroke();
  }

  drawDots(frame) {
    const { pen, side } = this;
    const tile = this.blank(side);
    tile.fillStyle = this.style.colours.dot;
    if (this.room >= ROOM_FOR_NUMBERS) {
      tile.globalAlpha = 0.75;
      tile.arc(0.2 * side, 0.2 * side, Math.min(0.05 * side, 6 * this.pixel), 0, 2 * Math.PI);
    } else {
      const speck = Math.max(1, Math.round(side / 6));
      const inset = Math.floor((side - speck) / 2);
      tile.globalAlpha = Math.min(0.55, side / 13);
      tile.rect(inset, inset, speck, speck);
    }
    tile.fill();
    pen.fillStyle = pen.createPattern(tile.canvas, "repeat");
    this.fillRuns(frame, (cell) => frame.cells.supplied[cell]);
  }

  /** Draws the terrain's icons, in a corner if the cell also has to show a number. */
  drawTerrain(frame) {
    const { pen, side, style: { signs, colours } } = this;
    for (const kind of new Set(frame.cells.terrain)) {
      if (!kind) continue;
      const inCorner = kind !== MOUNTAIN && this.room >= ROOM_FOR_NUMBERS;
      const [left, top, share] = inCorner ? signs.corner : [0, 0, 1];
      const tile = Object.assign(this.blank(side), { fillStyle: signs.colours[kind], strokeStyle: colours.background, lineWidth: side / 20, lineJoin: "round" });
      for (const [x, y] of signs.shapes[kind]) tile.lineTo((left + (share * x) / 10) * side, (top + (share * y) / 10) * side);
      tile.closePath();
      if (inCorner) tile.stroke();
      tile.fill();
      pen.fillStyle = pen.createPattern(tile.canvas, "repeat");
      this.fillRuns(frame, (cell) => frame.cells.terrain[cell] === kind);
    }
  }

  /** Outlines supplied land on its inner side, so that both outlines show where two touch. */
  drawOutlines(frame) {
    const { pen, side } = this;
    const { rows, cols, cells: { owner, supplied } } = frame;
    const width = Math.round(Math.min(Math.max(1, this.room / 16), 4) * this.pixel);
    this.eachCell(frame, (cell, x, y, row, col) => {
      if (!supplied[cell]) return;
      const strip = (atEdge, other, ...box) => {
        if (!atEdge && supplied[other] && owner[other] === owner[cell]) return;
        pen.fillStyle = this.style.outlines[owner[cell]];
        pen.fillRect(...box);
      };
      strip(row === 0, cell - cols, x, y, side, width);
      strip(row === rows - 1, cell + cols, x, y + side - width, side, width);
      strip(col === 0, cell - 1, x, y, width, side);
      strip(col === cols - 1, cell + 1, x + side - width, y, width, side);
    });
  }

  drawPending(frame) {
    const { pen, side } = this;
    const fold = Math.min(0.2 * side, 26 * this.pixel);
    pen.fillStyle = "rgb(255 255 255 / 30%)";
    pen.beginPath();
    this.eachCell(frame, (cell, x, y) => {
      if (!frame.cells.pending[cell]) return;
      pen.moveTo(x + side, y + side);
      pen.lineTo(x + side - fold, y + side);
      pen.lineTo(x + side, y + side - fold);
    });
    pen.fill();
  }

  drawNumbers(frame) {
    const { pen, side, style } = this;
    const { owner, supplied, units } = frame.cells;
    this.useFont(Math.min(0.2 * this.room + 7, 0.34 * this.room + 3));
    this.eachCell(frame, (cell, x, y) => {
      if (!units[cell]) return;
      const dark = style.needs_dark_text[owner[cell]][supplied[cell]][this.shadeOf(units[cell])];
      pen.fillStyle = dark ? style.colours.background : style.colours.text;
      pen.fillText(amount(units[cell]), x + side / 2, y + 0.53 * side, 0.9 * side);
    });
  }

  /** Above each stack, the other side's estimate of it. It is negative where that side sees it. */
  drawBeliefs(frame) {
    const { pen, side, style } = this;
    const { owner, supplied, units, belief } = frame.cells;
    this.useFont(Math.min(0.1 * this.room + 6, 22), 400);
    this.eachCell(frame, (cell, x, y) => {
      if (belief[cell] < 0 || (belief[cell] < 0.05 && !units[cell])) return;
      const dark = style.needs_dark_text[owner[cell]][supplied[cell]][this.shadeOf(units[cell])];
      pen.fillStyle = dark ? style.colours.background : style.colours.text;
      pen.fillText(`≈${belief[cell] < 0.05 ? 0 : amount(belief[cell])}`, x + side / 2, y + 0.24 * side, 0.5 * side);
    });
  }

  /** The last move, across the border that it passed. */
  drawArrow({ cell: [row, col], direction }) {
    const { pen, side } = this;
    const { rows, cols } = DIRECTIONS[direction];
    const reach = Math.min(0.15 * side, 22 * this.pixel);
    const [x, y] = this.pointAt(row + 0.5 + rows / 2, col + 0.5 + cols / 2);
    pen.beginPath();
    pen.moveTo(x + cols * reach, y + rows * reach);
    pen.lineTo(x - (cols / 2 - rows) * reach, y - (rows / 2 - cols) * reach);
    pen.lineTo(x - (cols / 2 + rows) * reach, y - (rows / 2 + cols) * reach);
    pen.closePath();
    this.paint(this.style.colours.active, this.style.colours.background);
  }

  drawDecision(frame, actionValues) {
    const { pen, side, pixel, style: { colours } } = this;
    const [row, col] = frame.active;
    const inset = this.room >= ROOM_FOR_NUMBERS ? Math.min(0.08 * side, 12 * pixel) : -3 * pixel;
    const [x, y] = this.pointAt(row, col);
    pen.beginPath();
    pen.roundRect(x + inset, y + inset, side - 2 * inset, side - 2 * inset, Math.abs(inset));
    pen.strokeStyle = colours.active;
    pen.lineWidth = Math.min(Math.max(2, this.room / 26), 5) * pixel;
    pen.stroke();
    if (this.room < ROOM_FOR_MARKS) return;
    const scored = marks(actionValues);
    const highlighted = highlight(frame, actionValues);
    for (const { direction, preview } of frame.moves) {
      const { rows, cols } = DIRECTIONS[direction];
      const isChosen = highlighted?.direction === direction;
      const score = scored.get(direction)?.label ?? (isChosen && highlighted.label);
      // One tag, at the bottom, as a terrain's sign is at the top.
      const takes = preview?.kind === "capture";
      const label = preview?.before ? `${takes ? "✓" : "✗"} ${score || (takes ? amount(preview.after[0]) : "fails")}` : score;
      if (label) this.drawTag(label, ...this.pointAt(row + rows + 0.82, col + cols + 0.5), score ? isChosen : takes);
    }
  }

  drawTag(text, x, y, bright) {
    const { pen, style: { colours } } = this;
    const height = Math.min(0.1 * this.room + 7, 26);
    this.useFont(height - 3);
    const [width, tall] = [Math.min(pen.measureText(text).width + 10 * this.pixel, this.side), (height + 2) * this.pixel];
    pen.beginPath();
    pen.roundRect(x - width / 2, y - tall / 2, width, tall, tall / 2);
    this.paint(bright ? colours.text : colours.background, bright ? colours.background : colours.faint);
    pen.fillStyle = bright ? colours.background : colours.text;
    pen.fillText(text, x, y + this.pixel, width - 4 * this.pixel);
  }

  paint(fill, edge) {
    Object.assign(this.pen, { fillStyle: fill, strokeStyle: edge, lineWidth: this.pixel });
    this.pen.fill();
    this.pen.stroke();
  }

  useFont(height, weight = 600) {
    const font = `${weight} ${Math.round(height * this.pixel)}px system-ui, sans-serif`;
    Object.assign(this.pen, { font, textAlign: "center", textBaseline: "middle" });
  }
}
