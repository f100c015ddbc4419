// The board and the chart, with the controls that change only how they look.

import { Board, ROOM_FOR_NUMBERS } from "./board.js";
import { drawChart } from "./chart.js";
import { $, isPlainKey, on } from "./dom.js";
import { writeCell } from "./status.js";

const FRAMES_PER_SECOND = [1, 2, 4, 8, 15, 30, 60, Infinity];
const PANS = { ArrowUp: [-1, 0], ArrowRight: [0, 1], ArrowDown: [1, 0], ArrowLeft: [0, -1] };
const DRAG_PIXELS = 6; // a shorter drag is a click
const WHEEL_PIXELS = 40; // to each step of the zoom

export const pace = {
  everyAction: () => $("every-action").checked,
  framesPerSecond: () => FRAMES_PER_SECOND[$("speed").value],
};

export class Scene {
  pointer = null; // the cell under it
  #drawn = [];

  /** `redraw` calls `draw`. `clicked` gets a click on the board that was no drag, and its cell. */
  constructor(style, redraw, clicked = () => {}) {
    Object.assign(this, { style, board: new Board($("board"), style) });
    for (const [name, colour] of Object.entries(style.colours)) document.documentElement.style.setProperty(`--${name}`, colour);
    for (const id of ["speed", "every-action", "numbers", "dots", "measure"]) on(id, "input", redraw);
    this.#watchPointer(redraw, clicked);
    this.#watchZoom(redraw);
    new ResizeObserver(() => {
      this.#drawn = [];
      redraw();
    }).observe($("stage"));
  }

  draw(game, frame, { turns, actionValues = null, advice = "", beliefs = false }) {
    const { board, board: { lens } } = this;
    document.body.style.setProperty("--tallness", frame.rows / frame.cols);
    board.fit(frame);
    if (frame.awaits_human && frame !== this.#drawn[0]) lens.follow(frame.active);
    const view = { numbers: $("numbers").checked, dots: $("dots").checked, turns, beliefs, actionValues, shadeLimits: game.shade_limits };
    const measure = document.querySelector("#measure :checked").value;
    const wanted = [frame, frame.length, measure, lens.top, lens.left, lens.rows, lens.cols, board.side, ...Object.values(view)];
    if (wanted.some((part, place) => part !== this.#drawn[place])) {
      board.draw(frame, view);
      drawChart($("chart"), frame, measure, this.style.colours);
      this.#drawn = wanted;
    }
    $("zoom").hidden = lens.zoom === 1 && !lens.canZoomIn;
    $("zoom-in").disabled = !lens.canZoomIn;
    $("zoom-out").disabled = lens.zoom === 1;
    $("board").classList.toggle("zoomed", lens.zoom > 1);
    const tooSmall = view.numbers && board.room < ROOM_FOR_NUMBERS;
    writeCell(frame, this.pointer, advice || (tooSmall ? "Zoom in for numbers, or point at a cell." : "Point at a cell to read it."));

    const rate = pace.framesPerSecond();
    $("speed-text").textContent = rate === Infinity ? "Flat out" : `${rate} ${pace.everyAction() ? "action" : "round"}${rate === 1 ? "" : "s"}/s`;
  }

  #watchPointer(redraw, clicked) {
    const { board } = this;
    let held = null; // where the pointer was, while it is down
    let isDrag = false;
    const point = (event) => {
      if (!this.#drawn.length) return;
      this.pointer = board.cellAt(event);
      redraw();
    };
    on("board", "pointerdown", (event) => {
      [held, isDrag] = [board.lens.zoom > 1 ? event : null, false];
      if (held) $("board").setPointerCapture(event.pointerId);
      point(event);
    });
    on("board", "pointermove", (event) => {
      const [down, across] = held ? [held.clientY - event.clientY, held.clientX - event.clientX] : [0, 0];
      if (held && (isDrag || Math.hypot(down, across) > DRAG_PIXELS)) {
        [held, isDrag] = [event, true];
        board.lens.pan(down / board.room, across / board.room);
      }
      point(event);
    });
    on("board", "lostpointercapture", () => (held = null));
    on("board", "pointerleave", ({ pointerType }) => {
      if (pointerType !== "touch") this.pointer = null;
      redraw();
    });
    on("board", "click", (event) => isDrag || !this.#drawn.length || clicked(event, board.cellAt(event)));
  }

  #watchZoom(redraw) {
    const { lens } = this.board;
    const zoom = (factor, fixed) => {
      if (this.#drawn.length) lens.zoomBy(factor, fixed);
      redraw();
    };
    on("zoom-in", "click", () => zoom(2));
    on("zoom-out", "click", () => zoom(0.5));
    let turned = 0;
    on("board", "wheel", (event) => {
      if (!event.ctrlKey || $("zoom").hidden) return; // a trackpad's pinch comes as Ctrl and the wheel
      event.preventDefault();
      if (Math.abs((turned += event.deltaY)) < WHEEL_PIXELS) return;
      zoom(turned < 0 ? 2 : 0.5, this.board.cellAt(event));
      turned = 0;
    });
    addEventListener("keydown", (event) => {
      if (!isPlainKey(event)) return;
      if (event.key === "+" || event.key === "=") zoom(2);
      else if (event.key === "-") zoom(0.5);
      else if (event.shiftKey && Object.hasOwn(PANS, event.key) && lens.zoom > 1) {
        lens.pan((PANS[event.key][0] * lens.rows) / 4, (PANS[event.key][1] * lens.cols) / 4);
        redraw();
      } else return;
      event.preventDefault();
    });
  }
}
