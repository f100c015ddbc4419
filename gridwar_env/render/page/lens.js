// Which cells of the board are on the screen, and how large.

export const ROOM_FOR_MARKS = 40; // a cell's side in CSS pixels, at which every detail is drawn

export class Lens {
  zoom = 1;
  centre = null; // a row and a column, or null for the board's middle
  #board = [0, 0];

  /** Sets `room`, and the `top`, `left`, `rows` and `cols` of the cells that fit in the stage. */
  fit({ rows, cols }, width, height) {
    if (rows !== this.#board[0] || cols !== this.#board[1]) Object.assign(this, { zoom: 1, centre: null });
    this.#board = [rows, cols];
    const whole = Math.max(Math.min(width / cols, height / rows), 0.5);
    while (this.zoom > 1 && (whole * this.zoom) / 2 >= ROOM_FOR_MARKS) this.zoom /= 2;
    const fitting = (length, count) => Math.max(1, Math.min(count, Math.round(length / (whole * this.zoom))));
    Object.assign(this, { rows: fitting(height, rows), cols: fitting(width, cols) });
    this.room = Math.max(Math.min(width / this.cols, height / this.rows), 0.5);
    this.canZoomIn = whole * this.zoom < ROOM_FOR_MARKS;
    this.lookAt(this.centre ?? [rows / 2, cols / 2]);
  }

  lookAt(point) {
    const shown = [this.rows, this.cols];
    this.centre = point.map((at, axis) => Math.min(Math.max(at, shown[axis] / 2), this.#board[axis] - shown[axis] / 2));
    [this.top, this.left] = this.centre.map((at, axis) => Math.round(at - shown[axis] / 2));
  }

  pan(rows, cols) {
    this.lookAt([this.centre[0] + rows, this.centre[1] + cols]);
  }

  /** Doubles or halves the zoom. The cell `fixed` stays where it is on the screen. */
  zoomBy(factor, fixed = this.centre) {
    if (factor > 1 ? !this.canZoomIn : this.zoom === 1) return;
    this.zoom *= factor;
    this.centre = this.centre.map((at, axis) => fixed[axis] + (at - fixed[axis]) / factor);
  }

  /** Moves, if need be, so that a cell and its neighbours are on the screen. */
  follow([row, col]) {
    const isInside = row > this.top && row < this.top + this.rows - 1 && col > this.left && col < this.left + this.cols - 1;
    if (!isInside) this.lookAt([row + 0.5, col + 0.5]);
  }
}
