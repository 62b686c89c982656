/* exported $, data, assembled, element */
"use strict";

const $ = id => document.getElementById(id);

/** All that the page knows of the search. `page.py` writes it. */
const data = JSON.parse($("data").textContent);

/** SVG, from the numbers of its pieces. */
const assembled = pieces => pieces.map(piece => data.pieces[piece]).join("");

/** Users' text only ever goes in as text. */
function element(tag, text, className = "", onclick = null) {
  return Object.assign(document.createElement(tag), { textContent: text, className, onclick });
}
