// Appended to the page of explicit and a failing file on lesson-coalesce. It acts as a user does,
// and leaves its verdicts in the page.
const verdicts = [],
      check = (name, passed) => verdicts.push(`${passed ? "ok" : "not ok"} - page: ${name}`);
const press = key =>
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles : true}));
const says = (id, text) => element(id).textContent.includes(text);
const strip = allocators[0].canvas, box = strip.getBoundingClientRect();
const xOf = offset => box.left + allocators[0].view.x(offset);
const point = (target, type, clientX, clientY, buttons) =>
    target.dispatchEvent(new PointerEvent(type, {clientX, clientY, buttons}));

function colourAt(offset) {
    const copy = new OffscreenCanvas(1, 1).getContext("2d");
    copy.drawImage(strip, -Math.round(allocators[0].view.x(offset)), -(STRIP_TOP + 4));
    return copy.getImageData(0, 0, 1, 1).data.slice(0, 3).join();
}

press("Home");
check("Home goes to the start", says("request", "after init"));
element("forward").click();
press("ArrowRight");
check("the button and the key each step once", says("request", "line 3: a 1 100"));
press("p");
check("P goes to the peak", says("request", "line 9:"));
check("a used block is drawn as used", colourAt(0x120) === "86,180,233");
press("ArrowRight");
check("and as free once it is freed",
      colourAt(0x120) === "244,244,244" && says("comment", "Case 1"));
press("Home");
press("g");
check("G goes to the next growth", says("request", "line 2:"));
element("line").value = 13;
element("line").dispatchEvent(new Event("change"));
check("a line can be typed", says("request", "line 13: f 5"));
check("the list is in its own order",
      allocators[0].heap.lists.map(list => list.blocks.map(block => block.size)).join("|") ===
          "112,336");
press("c");
check("C zooms to the change", state.from < 0x244 && state.to - state.from === 224);
point(strip, "pointermove", xOf(0x246), box.top + 60, 0);
check("a tag shows its fields and its source line", says("detail", "header at 0x244") &&
                                                        says("detail", "size 112, free") &&
                                                        says("detail", "set_tags()"));
strip.dispatchEvent(new WheelEvent("wheel", {deltaY : -100, clientX : box.left + 100}));
check("the wheel zooms in", state.to - state.from < 224);
press("0");
check("0 shows the whole heap", state.from === 0 && state.to === fullSize);
point(element("scrubber"), "pointerdown", element("scrubber").getBoundingClientRect().right - 2, 0,
      1);
check("the scrubber goes to the end",
      says("request", "line 14:") && allocators[0].status.textContent.includes("merged"));
check("a failing file stops where it broke the heap",
      allocators[1].heap.isBroken && allocators[1].fault.textContent.includes("crashed") &&
          allocators[1].heap.step === 11);
check("names and source lines stay text",
      says("title", "<img src=x>") && !document.querySelector("img") &&
          allocators[1].writers.some(writer => writer && writer.includes("</scr" +
                                                                         "ipt><img src=x>")));
check("nothing is wider than the screen",
      document.documentElement.scrollWidth <= window.innerWidth);
press("Home");
press(" ");
setTimeout(() => {
    check("Space plays", state.step > 1);
    press(" ");
    document.body.textContent = `\n${verdicts.join("\n")}\nthe end\n`;
}, 2000);
