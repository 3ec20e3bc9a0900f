// The page's state and controls. Names and source lines are only ever set as text.
const element = id => document.getElementById(id);
const data = JSON.parse(element("data").textContent), allocators = data.allocators;
const requests = unpackRequests(data.requests);
allocators.forEach(unpackAllocator);
const lastStep = Math.max(...allocators.map(allocator => allocator.totals.length - 1));
// Pages from mmap lie beyond the break.
const extentOf = ({pieces, totals}) => pieces.reduce(
    (end, {kind, start, size}) => kind === PAYLOAD ? Math.max(end, start + size) : end,
    totals[totals.length - 1].heap);
const fullSize = Math.max(64, ...allocators.map(extentOf));
const NARROWEST_VIEW = 16, GREW = 1, PLAY_SECONDS = 60, SLOWEST_MS = 700, FASTEST_MS = 50;
const state = {
    step : 0,
    from : 0,
    to : fullSize,
    timer : 0
};
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const commas = number => number.toLocaleString("en");

function add(parent, tag, className, text) {
    return parent.appendChild(
        Object.assign(document.createElement(tag), {className, textContent : text}));
}

function drawStrips() {
    for (const allocator of allocators)
        allocator.view =
            drawStrip(allocator.canvas, allocator, allocator.heap, state.from, state.to);
}

function goTo(step) {
    state.step = clamp(Math.round(step), 0, lastStep);
    const request = requests[state.step];
    element("request").textContent =
        request ? `line ${request.line}: ${request.letter} ${request.id} ${request.size}`
        : data.startsAtInit ? "after init"
                            : `before line ${requests[1].line}`;
    element("comment").textContent = (request && data.comments[request.line]) || "";
    element("scrubber").setAttribute("aria-valuenow", state.step);
    for (const allocator of allocators) {
        const heap = allocator.heap = heapAt(allocator, state.step);
        const changes = data.changes.filter((name, bit) => heap.step && heap.changes >> bit & 1);
        const size = heap.payload > heap.heap || !heap.heap
                         ? ` ${commas(heap.payload)} bytes of payload`
                         : ` heap of ${commas(heap.heap)} bytes, ${
                               (100 * heap.payload / heap.heap).toFixed(1)}% payload`;
        allocator.status.textContent = [ size, ...changes ].join(", ");
        allocator.fault.textContent = heap.isBroken ? allocator.mishap : "";
    }
    drawScrubber(element("scrubber"), allocators, state.step, Math.max(lastStep, 1));
    drawStrips();
}

function look(from, span) {
    span = clamp(span, NARROWEST_VIEW, fullSize);
    state.from = clamp(from, 0, fullSize - span);
    state.to = state.from + span;
    drawStrips();
}

// `anchor` is the share of the width at which the heap stays still.
function zoom(factor, anchor = 0.5) {
    const old = state.to - state.from, span = clamp(old * factor, NARROWEST_VIEW, fullSize);
    look(state.from + (old - span) * anchor, span);
}

function move(share) {
    look(state.from + share * (state.to - state.from), state.to - state.from);
}

function lookAtChange() {
    const broken = allocators.find(({heap, badWord}) => heap.isBroken && heap.step === state.step &&
                                                        badWord >= 0 && badWord < fullSize);
    const piece =
        broken ? {start : broken.badWord - 16, size : 36} : changedIn(allocators[0].heap)[0];
    if (piece)
        look(piece.start - piece.size / 2, 2 * piece.size);
}

// A long trace takes several requests at a time, so that it plays in about a minute.
function togglePlay() {
    const period = clamp(1000 * PLAY_SECONDS / lastStep, FASTEST_MS, SLOWEST_MS);
    const stride = Math.ceil(lastStep * period / (1000 * PLAY_SECONDS));
    if (!state.timer && state.step === lastStep)
        goTo(0);
    state.timer = state.timer ? clearInterval(state.timer)
                              : setInterval(() => state.step < lastStep ? goTo(state.step + stride)
                                                                        : togglePlay(),
                                            period);
    element("play").textContent = state.timer ? "Pause" : "Play";
}

function goToPeak() {
    const totals = allocators.find(allocator => allocator.totals.length > lastStep).totals;
    goTo(totals.reduce((best, now, step) => now.payload > totals[best].payload ? step : best, 0));
}

function goToGrowth() {
    const growsAt = step =>
        allocators.some(({totals}) => totals[step] && totals[step].changes & GREW);
    for (let step = state.step + 1; step <= lastStep; step++)
        if (growsAt(step))
            return goTo(step);
}

function goToLine() {
    const line = Number(element("line").value),
          step = requests.findIndex(request => request && request.line >= line);
    goTo(step < 0 ? lastStep : step);
}

function describe(allocator, x, y) {
    const {heap, view} = allocator, offset = state.from + x / view.width * (state.to - state.from);
    const chip = y >= LIST_TOP && view.chips.find(({left}) => x >= left && x < left + CHIP_WIDTH);
    const word =
        y < LIST_TOP && pieceAround([...view.words ].sort((a, b) => a.start - b.start), offset);
    const pieces =
        y >= LIST_TOP
            ? [ chip && chip.block ]
            : [ heap.blocks, heap.spares, heap.payloads ].map(list => pieceAround(list, offset));
    const lines = pieces.filter(Boolean).map(
        piece => `${
                ["free block", "used block", "spare object", "payload of id " + piece.id]
                [piece.kind]} at ${hex(piece.start)}, ${commas(piece.size)} bytes`);
    if (word)
        lines.push(
            `${word.role.name} at ${hex(word.start)} = ${hex(word.value)}: ${word.role.fields}` +
                (word.step ? ` (trace line ${requests[word.step].line})` : ""),
            allocator.writers[word.writer] || "The line that wrote it is not known.");
    if (lines.length)
        element("detail").textContent = lines.join("\n");
}

function addAllocator(allocator, index) {
    const section = add(element("allocators"), "section"),
          heading = add(section, "h2", "", allocator.name);
    heading.style.cssText =
        `border-left: 6px solid ${LINES[index % LINES.length]}; padding-left: .4em`;
    allocator.status = add(heading, "span");
    add(section, "p", "quiet", allocator.note);
    allocator.fault = add(section, "p", "fault");
    const canvas = allocator.canvas = add(section, "canvas", "strip");
    let lastX = 0;
    canvas.onpointerdown = canvas.onpointermove = event => {
        if (event.type === "pointermove" && event.buttons)
            move((lastX - event.clientX) / canvas.clientWidth);
        lastX = event.clientX;
        describe(allocator, event.offsetX, event.offsetY);
    };
    canvas.addEventListener("wheel", event => {
        event.preventDefault();
        zoom(event.deltaY > 0 ? 1.4 : 1 / 1.4, event.offsetX / canvas.clientWidth);
    }, {passive : false});
}

const BUTTONS = {back: () => goTo(state.step - 1), forward: () => goTo(state.step + 1), play: togglePlay, peak: goToPeak,
                 growth: goToGrowth, in: () => zoom(0.5), out: () => zoom(2), focus: lookAtChange, whole: () => look(0, fullSize)};
const KEYS = {
    ArrowLeft : BUTTONS.back,
    ArrowRight : BUTTONS.forward,
    " " : togglePlay,
    Home : () => goTo(0),
    End : () => goTo(lastStep),
    p : goToPeak,
    g : goToGrowth,
    l : () => element("line").select(),
    "+" : BUTTONS.in,
    "=" : BUTTONS.in,
    "-" : BUTTONS.out,
    "[" : () => move(-0.25),
    "]" : () => move(0.25),
    c : lookAtChange,
    0 : BUTTONS.whole
};

for (const [id, action] of Object.entries(BUTTONS))
    element(id).onclick = action;
document.onkeydown = event => {
    const action = KEYS[event.key] || KEYS[event.key.toLowerCase()];
    const isForTarget = event.target.tagName === "INPUT" ||
                        (event.target.tagName === "BUTTON" && event.key === " ");
    if (!action || isForTarget || event.ctrlKey || event.metaKey || event.altKey)
        return;
    event.preventDefault();
    action();
};
element("line").onchange = goToLine;
element("scrubber").onpointerdown = element("scrubber").onpointermove = event => {
    if (event.buttons)
        goTo(event.offsetX / event.target.clientWidth * lastStep);
};
window.onresize = () => goTo(state.step);
document.title = element("title").textContent = `The heap on ${data.trace}`;
allocators.forEach(addAllocator);
goTo(allocators.some(allocator => allocator.mishap) ? lastStep : 1);
