// Unpacks what driver/show/page.c wrote. Each piece of the heap knows the steps at which it came
// and went, so a jump to any step is one pass over the pieces, and nothing is played again.
const FREE = 0, USED = 1, SPARE = 2, PAYLOAD = 3;
const BASE = 45, RECENT = 16, NEVER = 2 ** 29;

function numberReader(text) {
    const recent = new Array(RECENT).fill(0);
    let at = 0, newest = 0;
    function number() {
        for (let sum = 0, unit = 1;; unit *= BASE) {
            const code = text.charCodeAt(at++),
                  digit =
                      code - 35 - (code > 60) - (code > 92); // from #, without < and the backslash
            sum += digit % BASE * unit;
            if (digit < BASE)
                return sum;
        }
    }
    function value() {
        const coded = number() - 1;
        if (coded < 8 * RECENT)
            return coded < 0 ? 0
                             : 8 * recent[(newest + RECENT - (coded >> 3)) % RECENT] + coded % 8;
        recent[++newest % RECENT] = Math.floor(coded / 8) - RECENT;
        return coded - 8 * RECENT;
    }
    return {number, value, hasMore : () => at < text.length};
}

// Step 0 is the heap before the first request.
function unpackRequests(text) {
    const read = numberReader(text), requests = [ null ];
    for (let line = 0; read.hasMore();) {
        const coded = read.number(), letter = "farcw"[coded % 8];
        line += Math.floor(coded / 8);
        requests.push(
            {line, letter, id : read.number() - 1, size : letter === "f" ? "" : read.number()});
    }
    return requests;
}

// A piece that keeps its size has at most a new link, which is no change to a reader.
function unpackPiece(read, step, kind, start, old) {
    const size = read.value(), extra = kind === FREE || kind === PAYLOAD ? read.value() : 0;
    return {
        key : 4 * start + kind,
        kind,
        start,
        size : size || old.size,
        next : kind === FREE ? extra : 0,
        id : extra,
        born : step,
        changed : size ? step : old.changed,
        died : NEVER
    };
}

// Returns the change in live payload.
function unpackEdits(allocator, read, step, standing) {
    let payload = 0;
    for (let code; (code = read.number());) {
        const kind = (code - 1) % 4, start = read.value(), old = standing.get(4 * start + kind);
        const piece = code > 4 && unpackPiece(read, step, kind, start, old);
        if (old) {
            old.died = step;
            standing.delete(old.key);
        }
        if (piece) {
            allocator.pieces.push(piece);
            standing.set(piece.key, piece);
        }
        payload += kind === PAYLOAD ? (piece ? piece.size : 0) - (old ? old.size : 0) : 0;
    }
    return payload;
}

function unpackAllocator(allocator) {
    const read = numberReader(allocator.steps), standing = new Map();
    Object.assign(allocator, {pieces : [], words : [], totals : []});
    for (let step = 0, heap = 0, payload = 0; read.hasMore(); step++) {
        const coded = read.number();
        heap = coded % 2 ? read.number() : heap;
        payload += unpackEdits(allocator, read, step, standing);
        for (let writer; (writer = read.number());)
            allocator.words.push({
                step,
                writer : writer >> 1,
                size : writer % 2 ? 8 : 4,
                start : read.value(),
                value : read.value()
            });
        allocator.totals.push({heap, payload, changes : coded >> 1});
    }
    allocator.pieces.sort((a, b) => a.key - b.key);
    // Every step scans these two, so they lie packed.
    allocator.born = Int32Array.from(allocator.pieces, piece => piece.born);
    allocator.died = Int32Array.from(allocator.pieces, piece => piece.died);
}

function pieceAround(pieces, offset) {
    for (let low = 0, high = pieces.length; low < high;) {
        const middle = (low + high) >> 1, piece = pieces[middle];
        if (offset < piece.start)
            high = middle;
        else if (offset >= piece.start + piece.size)
            low = middle + 1;
        else
            return piece;
    }
    return null;
}

// A list starts at a block that no other leads to. What is left after those lies on rings.
function linkedLists(free) {
    const nextOf = block => block.next ? pieceAround(free, block.next - 1) : null;
    const ledTo = new Set(free.map(nextOf)), listed = new Set(), lists = [];
    for (let block of [...free.filter(head => !ledTo.has(head)), ...free]) {
        const list = [];
        for (; block && !listed.has(block); block = nextOf(block)) {
            listed.add(block);
            list.push(block);
        }
        if (list.length)
            lists.push({blocks : list, isLinked : true});
    }
    return lists;
}

function listsBySize(pieces) {
    const bySize = new Map();
    for (const piece of pieces)
        (bySize.get(piece.size) || bySize.set(piece.size, []).get(piece.size)).push(piece);
    return [...bySize.values() ]
        .sort((a, b) => a[0].size - b[0].size)
        .map(blocks => ({blocks, isLinked : false}));
}

// An allocator that has failed stays at its last step.
function heapAt(allocator, wanted) {
    const step = Math.min(wanted, allocator.totals.length - 1), byKind = [ [], [], [], [] ],
          blocks = [];
    for (let index = 0, {born, died} = allocator; index < born.length; index++) {
        if (born[index] > step || died[index] <= step)
            continue;
        const piece = allocator.pieces[index];
        byKind[piece.kind].push(piece);
        if (piece.kind <= USED)
            blocks.push(piece);
    }
    const isImplicit = allocator.format && !allocator.format.linkCount;
    const lists = allocator.hasLists ? linkedLists(byKind[FREE])
                  : isImplicit       ? []
                                     : listsBySize(byKind[FREE]);
    return {
        step,
        ...allocator.totals[step],
        blocks,
        spares : byKind[SPARE],
        payloads : byKind[PAYLOAD],
        lists : lists.concat(listsBySize(byKind[SPARE])),
        isBroken : allocator.mishap !== null && step === allocator.totals.length - 1
    };
}

// The allocator's own words between two offsets, leaving out those that a payload now covers.
function wordsAt(allocator, heap, from, to) {
    const words = new Map();
    for (const word of allocator.words) {
        if (word.step > heap.step)
            break;
        if (word.start >= from - 8 && word.start < to)
            words.set(word.start, word);
    }
    return [...words.values() ].filter(word => !pieceAround(heap.payloads, word.start) ||
                                               (heap.isBroken && word.start === allocator.badWord));
}

const hex = number => "0x" + number.toString(16);

function tagFields(format, value) {
    const says = ([ mask, isSetWhenUsed ]) =>
        (value & mask ? 1 : 0) === isSetWhenUsed ? "used" : "free";
    const fields =
        [ "size " + (((value & ~format.used[0]) >>> format.shift) * format.unit + format.extra) ];
    if (format.used[0])
        fields.push(says(format.used));
    if (format.previousUsed[0])
        fields.push("previous block " + says(format.previousUsed));
    return fields.join(", ");
}

// What a word is to the block that it lies in, or null if it is only left over from an earlier one.
function roleOf(format, block, word) {
    if (!format || !block)
        return {name : "word", fields : hex(word.value)};
    const fromPayload = word.start - block.start - format.header;
    if (word.start === block.start)
        return {name : "header", fields : tagFields(format, word.value)};
    if (format.footer && fromPayload === block.size - format.footer &&
        (format.usedHaveFooters || block.kind === FREE))
        return {name : "footer", fields : tagFields(format, word.value)};
    if (block.kind === FREE && format.links.slice(0, format.linkCount).includes(fromPayload))
        return {
            name : "link",
            fields : word.value
                         ? "to " + hex((word.value * format.linkUnit + format.linkBase) % 2 ** 32)
                         : "to nothing"
        };
    return null;
}
