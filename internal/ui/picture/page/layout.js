// Layouts are computed here in one pass, since a force layout takes seconds on a large estate and differs each time.
// A layout gives { width, height } and sets x and y on each node, from the top left corner.
const NODE_HEIGHT = 26, ROW = 36, GUTTER = 64, TILE = 20, BOX_GAP = 56;

// ranksOf puts what is read before what reads it. An edge that closes a cycle counts for nothing.
function ranksOf(nodes, targets) {
  const ranks = new Map();
  const rank = (node) => {
    if (!ranks.has(node)) {
      ranks.set(node, -1);
      ranks.set(node, 1 + Math.max(-1, ...targets.get(node).map(rank)));
    }
    return ranks.get(node);
  };
  nodes.forEach(rank);
  return ranks;
}

// layered lays nodes out in columns, each next to the mean of what it points at. A long rank wraps.
function layered(nodes, links) {
  const targets = new Map(nodes.map((node) => [node, []])), linked = new Set();
  for (const { from, to } of links.filter((link) => targets.has(link.from) && targets.has(link.to))) {
    targets.get(from).push(to);
    linked.add(from).add(to);
  }
  const ranks = ranksOf(nodes, targets), joined = nodes.filter((node) => linked.has(node));
  const mostRows = Math.max(8, Math.ceil(Math.sqrt(joined.length) * 3));
  const pull = (node) => targets.get(node).reduce((sum, target) => sum + (target.y ?? 0), 0) / (targets.get(node).length || 1);
  let x = 0, height = 0;
  for (const [, rank] of [...groupBy(joined, (node) => ranks.get(node))].sort(([a], [b]) => a - b)) {
    const sorted = rank.map((node) => [pull(node), node]).sort(([a], [b]) => a - b).map(([, node]) => node);
    const columns = Math.ceil(sorted.length / mostRows);
    for (let c = 0; c < columns; c++) {
      const column = sorted.filter((_, i) => i % columns === c), width = Math.max(...column.map((node) => node.width));
      column.forEach((node, i) => Object.assign(node, { x: x + width / 2, y: (i - (column.length - 1) / 2) * ROW }));
      x += width + (c === columns - 1 ? GUTTER : 20);
      height = Math.max(height, column.length * ROW);
    }
  }
  joined.forEach((node) => (node.y += height / 2));
  return below({ width: Math.max(0, x - GUTTER), height }, nodes.filter((node) => !linked.has(node)));
}

// below puts the nodes that have no edge in a grid under the others.
function below(size, loose) {
  if (!loose.length) return size;
  const cell = Math.max(...loose.map((node) => node.width)) + 12, top = size.height && size.height + ROW / 2;
  const columns = Math.min(loose.length, Math.max(Math.floor(size.width / cell), Math.ceil(Math.sqrt((loose.length * ROW) / cell))));
  loose.forEach((node, i) => Object.assign(node, { x: ((i % columns) + 0.5) * cell, y: top + (Math.floor(i / columns) + 0.5) * ROW }));
  return { width: Math.max(size.width, columns * cell), height: top + Math.ceil(loose.length / columns) * ROW };
}

// tiled lays nodes out as a block of small squares.
function tiled(nodes) {
  const columns = Math.max(6, Math.ceil(Math.sqrt(nodes.length * 1.6)));
  nodes.forEach((node, i) => Object.assign(node, { x: ((i % columns) + 0.5) * TILE, y: (Math.floor(i / columns) + 0.5) * TILE }));
  return { width: columns * TILE, height: Math.ceil(nodes.length / columns) * TILE };
}

// shelve moves the boxes into rows, as many to a row as shows them largest in a view of this shape.
function shelve(boxes, aspect) {
  const place = (limit) => {
    let x = 0, y = 0, row = 0, width = 0;
    for (const box of boxes) {
      if (x > 0 && x + box.width > limit) [x, y, row] = [0, y + row + BOX_GAP + 12, 0];
      Object.assign(box, { x, y });
      [width, row, x] = [Math.max(width, x + box.width), Math.max(row, box.height), x + box.width + BOX_GAP];
    }
    return Math.max(width / aspect, y + row);
  };
  let sum = 0;
  const limits = boxes.map((box) => (sum += box.width + BOX_GAP)), extents = limits.map(place);
  place(limits[extents.indexOf(Math.min(...extents))]);
  for (const box of boxes) box.nodes.forEach((node) => Object.assign(node, { x: node.x + box.x, y: node.y + box.y }));
}
