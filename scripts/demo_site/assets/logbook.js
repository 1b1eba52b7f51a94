// None of the logbook is in the page's HTML: it takes a browser to see it.
const entries = await (await fetch("/logbook.json")).json();
const element = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });
const drawn = entries.flatMap(({ heading, text }) => [element("h2", heading), element("p", text)]);
document.querySelector("#entries").replaceChildren(...drawn);
