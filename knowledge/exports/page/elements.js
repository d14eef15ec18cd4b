// The tree, and the few ways in which anything gets onto the page. Text is never read as markup.

const FACTS = JSON.parse(document.getElementById("facts").textContent);
for (const facts of [FACTS, ...(FACTS.parts ?? [])]) {
  facts.names = facts.outcomes.map(each => each.name);
  facts.outcomes = new Map(facts.outcomes.map(each => [each.name, each]));
  facts.headings = new Map(facts.headings);
  facts.goes = new Map(facts.goes);
  for (const test of facts.tests) {
    if (!facts.attributes[test[0]].choices) test[2] = localised(test[2]);
  }
  for (const row of [...facts.lessons, ...(facts.rows ?? [])]) {
    row.tests = row.tests.map(number => facts.tests[number]);
  }
}

/** Make an element from a name such as "p.note". Children that are empty or false are left out. */
function element(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.classList.add(...classes);
  for (const child of children.flat(Infinity).filter(Boolean)) made.append(child);
  // A line takes its direction from its own letters. One such as "{name}: {value}" has none.
  const hasLetters = node => node instanceof Text && /\p{L}/u.test(node.data);
  if (tag === "p" && made.children.length && ![...made.childNodes].some(hasLetters)) {
    made.style.unicodeBidi = "isolate";
  }
  return made;
}

const NUMBER_PARTS = ["low", "high", "range", "part", "whole", "number", "share", "row", "rows"];

/** One of the page's sentences. Each part is set apart, so it cannot reorder the rest. */
function say(key, parts = {}) {
  const pieces = FACTS.words[key].split(/\{(\w+)\}/);
  const isNumber = name => NUMBER_PARTS.includes(name) && typeof parts[name] === "string";
  const part = name => element("bdi", isNumber(name) ? localised(parts[name]) : parts[name]);
  return pieces.map((piece, at) => (at % 2 ? part(piece) : piece));
}

function button(name, content, action) {
  return Object.assign(element(`button.${name}`, content), { type: "button", onclick: action });
}

/** A heading that takes the focus, so that it is read out and a second Enter answers nothing. */
function heading(content) {
  return Object.assign(element("h2", content), { id: "now", tabIndex: -1 });
}
