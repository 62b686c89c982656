/* global $, data, go */
/* exported unreadable */

/** Goes through about `most` steps, and lists each node that a sentence names and a reader could not read. */
function unreadable(most) {
  const names = new Set(data.nodes.map(node => node.name)), faults = [];
  const inside = (own, room) =>
    own.left >= room.left - 1 && own.right <= room.right + 1 && own.top >= room.top - 1 && own.bottom <= room.bottom + 1;
  const screen = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  const pixels = text => text.getAttribute("font-size") * text.getScreenCTM().a;
  const isReadable = card => {
    const frame = card.firstChild.getBoundingClientRect();
    const isInView = inside(frame, $("canvas").getBoundingClientRect()) && inside(frame, screen);
    return isInView && [...card.querySelectorAll("text[font-size]")].every(text => pixels(text) >= 11);
  };
  const stride = Math.ceil(data.steps.length / most), last = data.steps.length - 1;
  let seen = 0;
  for (let number = 0; number <= last; number++) {
    if (number % stride && number < last - 1) continue;
    go(number);
    const words = $("say").textContent.replace(/[A-Z_]{2,}\([^;]*?\)+/g, "").split(/[\s,;.()]+/);
    const cards = [...$("cards").children];
    for (const name of words.filter(word => names.has(word))) {
      seen++;
      if (!cards.some(card => card.dataset.name === name && isReadable(card))) faults.push(`${name} in step ${number}`);
    }
    if (!inside($("next").getBoundingClientRect(), screen)) faults.push(`the buttons in step ${number}`);
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page is too wide");
  return seen ? faults : ["no sentence names a node"];
}
