// Draws on the canvases. The colours are Okabe and Ito's, which colour-blind readers can tell
// apart.
const FILLS = [ "#f4f4f4", "#56b4e9", "#f0e442", "#0072b2" ], WORD_FILL = "#cc79a7",
      BAD = "#d55e00";
const LINES = [ "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#000", "#d55e00" ];
const STRIP_TOP = 18, STRIP_HEIGHT = 60, INNER_TOP = 22, LIST_TOP = 120, CHIP_WIDTH = 52,
      CHIP_HEIGHT = 22;
const LEAST_PIXELS_PER_WORD = 3;

function penFor(canvas) {
    const ratio = window.devicePixelRatio, pen = canvas.getContext("2d");
    canvas.width = canvas.clientWidth * ratio;
    canvas.height = canvas.clientHeight * ratio;
    pen.scale(ratio, ratio);
    pen.font = "12px system-ui, sans-serif";
    return pen;
}

// Writes the first of the texts that fits.
function label(pen, texts, left, right, y, colour) {
    const text =
        right - left > 8 && texts.find(text => pen.measureText(text).width + 4 < right - left);
    pen.fillStyle = colour;
    pen.textAlign = "center";
    if (text)
        pen.fillText(text, (left + right) / 2, y);
}

function outline(pen, left, top, width, height, colour, thickness) {
    pen.strokeStyle = colour;
    pen.lineWidth = thickness;
    pen.strokeRect(left, top, width, height);
}

// Pieces that are too narrow to tell apart are filled as one, which keeps a heap of thousands
// quick.
function drawPieces(view, pieces, top, height, textsOf) {
    const {pen, x, width} = view;
    for (let index = 0; index < pieces.length; index++) {
        const piece = pieces[index], left = Math.max(x(piece.start), -4);
        let right = Math.min(x(piece.start + piece.size), width + 4);
        if (right <= left)
            continue;
        const isWide = right - left >= 4;
        for (let next; !isWide && (next = pieces[index + 1]) && next.kind === piece.kind &&
                       x(next.start + next.size) - left < 1;
             index++)
            right += x(next.size) - x(0);
        pen.fillStyle = FILLS[piece.kind];
        pen.fillRect(left, top, right - left, height);
        if (!isWide)
            continue;
        outline(pen, left, top, right - left, height, "#333", 0.7);
        label(pen, textsOf(piece), left, right, top + (piece.kind <= USED ? 15 : 22),
              piece.kind === PAYLOAD ? "#fff" : "#000");
    }
}

function drawWords(view, allocator, heap) {
    const {pen, x} = view, top = STRIP_TOP + INNER_TOP, height = STRIP_HEIGHT - INNER_TOP;
    view.words =
        x(4) - x(0) < LEAST_PIXELS_PER_WORD ? [] : wordsAt(allocator, heap, view.from, view.to);
    for (const word of view.words) {
        const block =
            pieceAround(heap.spares, word.start) ? null : pieceAround(heap.blocks, word.start);
        const role = roleOf(allocator.format, block, word), left = x(word.start),
              right = x(word.start + word.size);
        word.role = role || {name : "stale word", fields : hex(word.value)};
        pen.fillStyle = role ? WORD_FILL : "#ddd";
        pen.fillRect(left, top, right - left, height);
        outline(pen, left, top, right - left, height, "#333", word.step === heap.step ? 2 : 0.7);
        label(pen, [ word.role.name, word.role.name[0] ], left, right, top + 15, "#000");
        label(pen, [ word.role.fields, hex(word.value) ], left, right, top + 31, "#000");
    }
}

function drawAxis({pen, x, from, to, width}) {
    const step = 2 ** Math.max(2, Math.ceil(Math.log2((to - from) * 80 / width)));
    pen.fillStyle = "#555";
    pen.textAlign = "left";
    for (let offset = Math.ceil(from / step) * step; offset < to; offset += step) {
        pen.fillRect(x(offset), 2, 1, STRIP_TOP - 4);
        pen.fillText(hex(offset), x(offset) + 3, 12);
    }
}

function drawChip(view, block, left, isLinkedOn) {
    const {pen, x} = view, middle = left + CHIP_WIDTH / 2;
    const start = Math.max(x(block.start), 0),
          end = Math.min(x(block.start + block.size), view.width);
    pen.fillStyle = FILLS[block.kind];
    pen.fillRect(left, LIST_TOP, CHIP_WIDTH, CHIP_HEIGHT);
    outline(pen, left, LIST_TOP, CHIP_WIDTH, CHIP_HEIGHT, "#333", 0.7);
    label(pen, [ String(block.size), (block.size >> 10) + "K" ], left, left + CHIP_WIDTH,
          LIST_TOP + 15, "#000");
    if (isLinkedOn)
        pen.fillText("\u2192", left + CHIP_WIDTH + 7, LIST_TOP + 15);
    if (start <= end) {
        pen.beginPath();
        pen.moveTo(middle, LIST_TOP);
        pen.lineTo((start + end) / 2, STRIP_TOP + STRIP_HEIGHT);
        pen.stroke();
    }
    view.chips.push({left, block});
}

// The lists share the row, so each shows only its first few blocks.
function drawLists(view, lists) {
    const {pen, width} = view, pitch = CHIP_WIDTH + 14, room = Math.floor((width - 40) / pitch);
    const total = lists.reduce((sum, list) => sum + list.blocks.length, 0);
    const share =
        total + lists.length < room ? total : Math.max(1, Math.floor(room / lists.length) - 1);
    let left = 34;
    view.chips = [];
    label(pen, lists.length ? [ "lists" ] : [], 0, left, LIST_TOP + 15, "#555");
    for (const [number, {blocks, isLinked}] of lists.entries()) {
        if (left + 2.5 * pitch > width && number + 1 < lists.length)
            return label(pen, [ `${lists.length - number} more lists`, "\u2026" ], left, width,
                         LIST_TOP + 15, "#555");
        blocks.slice(0, share).forEach((block, index) => {
            drawChip(view, block, left, isLinked && index + 1 < blocks.length);
            left += pitch;
        });
        if (blocks.length > share)
            label(pen, [ "+" + (blocks.length - share) ], left - 4, (left += 36), LIST_TOP + 15,
                  "#555");
        left += 14;
    }
}

// Returns the view, which says what lies where on the canvas.
function drawStrip(canvas, allocator, heap, from, to) {
    const width = canvas.clientWidth, x = offset => (offset - from) * width / (to - from);
    const view = {pen : penFor(canvas), width, x, from, to}, innerHeight = STRIP_HEIGHT - INNER_TOP;
    drawAxis(view);
    outline(view.pen, x(0), STRIP_TOP, x(heap.heap) - x(0), STRIP_HEIGHT, "#333", 0.7);
    drawPieces(
        view, heap.blocks, STRIP_TOP, STRIP_HEIGHT,
        block => [`${block.kind === FREE ? "free" : "used"} ${block.size}`, String(block.size)]);
    drawPieces(view, heap.spares, STRIP_TOP + INNER_TOP, innerHeight,
               spare => [`spare ${spare.size}`, String(spare.size)]);
    drawPieces(view, heap.payloads, STRIP_TOP + INNER_TOP, innerHeight,
               payload => [`id ${payload.id}: ${payload.size} bytes`, `id ${payload.id}`,
                           String(payload.id)]);
    drawWords(view, allocator, heap);
    for (const piece of changedIn(heap))
        outline(view.pen, x(piece.start), STRIP_TOP, x(piece.start + piece.size) - x(piece.start),
                STRIP_HEIGHT, "#000", 2.5);
    if (heap.isBroken)
        outline(view.pen, x(allocator.badWord) - 3, STRIP_TOP - 4, x(4) - x(0) + 6,
                STRIP_HEIGHT + 8, BAD, 4);
    drawLists(view, heap.lists);
    return view;
}

function changedIn(heap) {
    const changed = pieces => heap.step ? pieces.filter(piece => piece.changed === heap.step) : [];
    return [ heap.blocks, heap.payloads, heap.spares ].map(changed).find(pieces => pieces.length) ||
           [];
}

function drawScrubber(canvas, allocators, step, lastStep) {
    const pen = penFor(canvas), width = canvas.clientWidth, height = canvas.clientHeight;
    allocators.forEach((allocator, index) => {
        pen.beginPath();
        for (let x = 0, totals;
             x <= width && (totals = allocator.totals[Math.round(x / width * lastStep)]); x++)
            pen.lineTo(x, height - 2 -
                              (height - 18) * totals.payload /
                                  Math.max(totals.heap, totals.payload, 1));
        pen.strokeStyle = LINES[index % LINES.length];
        pen.lineWidth = 2;
        pen.stroke();
    });
    pen.fillStyle = "#555";
    pen.fillText("Utilization over time, from 0 to 100%", 6, 12);
    pen.fillStyle = "#000";
    pen.fillRect(step / lastStep * (width - 3), 0, 3, height);
}
