// SVG path data. Many shapes go into one path, so that thousands of nodes stay quick.
const pixels = (...values) => values.map((value) => Math.round(10 * value) / 10).join(" ");
const halfway = ([x1, y1], [x2, y2]) => [(x1 + x2) / 2, (y1 + y2) / 2];

// The point that is `ahead` of a point, in the direction from one point to another, and `aside` to the right of it.
function shifted([x, y], [from, to], ahead, aside = 0) {
  const length = distance(from, to) || 1;
  const [dx, dy] = [(to[0] - from[0]) / length, (to[1] - from[1]) / length];
  return [x + ahead * dx - aside * dy, y + ahead * dy + aside * dx];
}

const pointsAlong = (line) => d3.quantize((part) => shifted(line[0], line, part * distance(...line)), 20);

function distanceToLine(point, line) {
  const [from, to] = line;
  const along = ((point[0] - from[0]) * (to[0] - from[0]) + (point[1] - from[1]) * (to[1] - from[1])) / (distance(from, to) || 1);
  return distance(point, shifted(from, line, Math.max(0, Math.min(along, distance(from, to)))));
}

const shapes = {
  line: ([from, to]) => `M${pixels(from[0], from[1], to[0], to[1])}`,
  dot: ([x, y]) => `M${pixels(x, y)}h0`,
  ring: ([x, y], r) => `M${pixels(x - r, y)}a${pixels(r, r, 0, 1, 0, 2 * r, 0, r, r, 0, 1, 0, -2 * r, 0)}`,
  square: ([x, y], r) => shapes.block(x - r, y - r, x + r, y + r),
  block: (left, top, right, bottom) => `M${pixels(left, top, right, top, right, bottom, left, bottom)}z`,
  diamond: ([x, y], r) => `M${pixels(x - r, y, x, y - r, x + r, y, x, y + r)}z`,
  head: (tip, line, size) => `M${pixels(...tip, ...shifted(tip, line, -size, 0.45 * size), ...shifted(tip, line, -size, -0.45 * size))}z`,
  // It stops `gap` short of its end, so that it does not cover the node's mark.
  arrow(line, size, gap) {
    const tip = shifted(line[1], line, -Math.min(gap, distance(...line) / 4));
    return shapes.line([line[0], shifted(tip, line, -size / 2)]) + shapes.head(tip, line, size);
  },
};
