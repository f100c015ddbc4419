// Draws each side's totals over the game so far.

import { amount } from "./words.js";

const PAD = { left: 34, right: 8, top: 8, bottom: 18 };

/** The first of 1, 2, 4, 6, 8, 10, 20 and so on that is at least `value`. */
function roundedUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * [1, 2, 4, 6, 8, 10].find((factor) => factor * unit >= value);
}

export function drawChart(canvas, { history, totals }, measure, colours) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "11px system-ui, sans-serif", textBaseline: "middle", lineJoin: "round" });

  const points = [...history, totals].sort((a, b) => a.step - b.step);
  const last = points.at(-1);
  const top = roundedUp(Math.max(2, ...points.flatMap((point) => point[measure])));
  const x = (step) => PAD.left + ((width - PAD.left - PAD.right) * step) / Math.max(last.step, 1);
  const y = (value) => height - PAD.bottom - ((height - PAD.top - PAD.bottom) * value) / top;

  pen.textAlign = "right";
  for (const value of [0, top / 2, top]) {
    pen.fillStyle = "rgb(255 255 255 / 10%)";
    pen.fillRect(PAD.left, y(value), width - PAD.left - PAD.right, 1);
    pen.fillStyle = colours.faint;
    pen.fillText(amount(value), PAD.left - 6, y(value));
  }
  if (last.round > points[0].round) pen.fillText(`Round ${last.round}`, width - PAD.right, height - 6);
  pen.textAlign = "left";
  pen.fillText(`Round ${points[0].round}`, PAD.left, height - 6);
  if (totals.step < last.step) pen.fillRect(x(totals.step), PAD.top, 1, y(0) - PAD.top);

  [colours.left, colours.right].forEach((colour, side) => {
    Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: 2 });
    if (totals[measure][side] === null) return; // the fog hides it
    pen.setLineDash(side ? [6, 3] : []);
    pen.beginPath();
    for (const point of points) pen.lineTo(x(point.step), y(point[measure][side]));
    pen.stroke();
    pen.beginPath();
    pen.arc(x(totals.step), y(totals[measure][side]), 3.5, 0, 2 * Math.PI);
    pen.fill();
  });
}
