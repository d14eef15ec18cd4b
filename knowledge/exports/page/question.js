// Draws the open question. `give` takes an answer, and the text that the record shows for it.

const MOST_WITHOUT_SEARCH = 12;

function drawQuestion(attribute, give, earlier) {
  const unknown = button("choice.unknown", say("dont_know"), () =>
    give(null, FACTS.words.dont_know),
  );
  if (earlier?.answer === null) unknown.setAttribute("aria-current", "true");
  const card = element(
    "section.question",
    heading(attribute.prompt),
    attribute.help && element("p.note", attribute.help),
    attribute.choices
      ? drawChoices(attribute, give, earlier)
      : drawNumber(attribute, give, earlier),
    unknown,
  );
  card.setAttribute("aria-labelledby", "now");
  return card;
}

function drawChoices({ choices }, give, earlier) {
  const buttons = choices.map(([value, label]) => {
    const choice = button("choice", label, () => give(value, label));
    if (value === earlier?.answer) choice.setAttribute("aria-current", "true");
    return choice;
  });
  if (choices.length <= MOST_WITHOUT_SEARCH) return buttons;
  const search = textField({ type: "search", placeholder: FACTS.words.search });
  search.setAttribute("aria-label", FACTS.words.search);
  search.oninput = () => {
    for (const each of buttons) each.hidden = !fold(each.textContent).includes(fold(search.value));
  };
  return [search, buttons];
}

function drawNumber(attribute, give, earlier) {
  const { unit, otherUnit, span, range, plausible } = attribute,
    [before] = attribute.affixes;
  const withUnit = numeral => affixed([before, before || !unit ? "" : ` ${unit}`], numeral),
    measure = number => withUnit(localised(number));
  // A phone's number pad may have no minus sign.
  const field = textField({ inputMode: span?.[0] >= 0 ? "decimal" : "text" });
  if (isDefinite(earlier?.answer)) {
    const [typed] = earlier.shown.split(/ [=≈] /),
      parts = split(attribute, typed);
    field.value = parts.unit ? typed : parts.numeral;
  }
  field.dir = "ltr"; // Or else a minus sign would stand on the wrong side.
  field.setAttribute("aria-labelledby", "now unit");
  field.setAttribute("aria-describedby", "query");
  const query = Object.assign(element("div.query"), { id: "query" });
  query.setAttribute("role", "alert");

  function ask(sentence, ...buttons) {
    query.replaceChildren(element("p", sentence), ...buttons);
    query.scrollIntoView({ block: "nearest" });
  }

  function take(number, shown = measure(number)) {
    if (isOutside(range, number)) {
      const refusal = say("out_of_range", { answer: shown, range: attribute.rangeText });
      return ask([refusal, otherUnit && [" ", say("other_unit", { unit: otherUnit })]]);
    }
    if (!isOutside(plausible, number)) return give(number, shown);
    const confirm = button("choice", say("confirm"), () => give(number, shown));
    ask(say(span ? "far_out" : "unusual", { answer: shown }), confirm);
    field.focus();
  }

  function read(event) {
    event.preventDefault();
    const numbers = meanings(attribute, field.value),
      { numeral, unit: typedUnit } = split(attribute, field.value);
    if (numbers.length === 1 && typedUnit) {
      const [exact] = numbers,
        short = Math.abs(exact) < 100 ? Number(exact.toPrecision(3)) : Math.round(exact);
      take(exact, `${field.value.trim()} ${short === exact ? "=" : "≈"} ${measure(short)}`);
    } else if (numbers.length === 1) {
      // The record must not show 0.6 % for what was taken as 60 %, nor 200.000 for 200.
      const isAsTyped =
        meanings(attribute, withUnit(numeral))[0] === numbers[0] && !/\.\d\d0$/.test(numeral);
      take(numbers[0], isAsTyped ? withUnit(numeral) : measure(numbers[0]));
    } else if (numbers.length) {
      const options = numbers.map(each => button("choice", measure(each), () => take(each)));
      ask(say("ambiguous", { typed: field.value }), ...options);
    } else {
      ask([say("not_a_number"), unit && [" ", say("in_unit", { unit })]]);
    }
  }

  field.oninput = () => query.replaceChildren();
  const unitLabel = Object.assign(element("span", unit), { id: "unit" });
  const entry = before ? [unitLabel, field] : [field, unitLabel];
  const form = element("form", ...entry, element("button.main", say("next")));
  form.querySelector("button").onclick = read; // Enter clicks it. A sandbox forbids submitting.
  const ends = span && { low: affixed([before, ""], span[0]), high: withUnit(span[1]) };
  const hint = ends && element("p.note", say("span", ends));
  return [form, hint, query];
}

/** The browser must not offer one person's answers to the next. */
function textField(settings) {
  return Object.assign(element("input"), { autocomplete: "off", spellcheck: false }, settings);
}
