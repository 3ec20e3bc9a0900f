// Appended to a page of show: how long it took to load, and how long its slowest step and jump
// take.
function slowest(action) {
    let most = 0;
    for (let round = 1; round <= 40; round++) {
        const start = performance.now();
        action(round);
        most = Math.max(most, performance.now() - start);
    }
    return most.toFixed(0);
}
const loaded = performance.now().toFixed(0),
      jump = slowest(round => goTo(round * 7919 * 13 % lastStep));
goToPeak();
document.body.textContent = `\n  it loads in ${loaded} ms; of 40, the slowest step takes ${
    slowest(BUTTONS.back)} ms and the slowest jump ${jump} ms\n`;
