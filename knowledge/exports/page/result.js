// Draws the result of a consultation that has no question left. It chooses the same messages as
// knowledge/consulting/result.py.

const RANKING_LENGTH = 8,
  MOST_RULES_SHOWN = 3,
  MOST_DESCRIBED = 3;

const nameOf = outcome => FACTS.outcomes[outcome].name;
const sentence = (key, parts) => element("p", say(key, parts));

function drawResult(consultation) {
  if (!consultation.decided) {
    return element(
      "section.result.undecided",
      heading(say("undecided")),
      doubts(consultation),
      descriptions(consultation),
    );
  }
  return element(
    "section.result",
    heading(say("conclusion", { outcome: nameOf(consultation.conclusion) })),
    detailsAndAdvice(consultation, consultation.conclusion),
    element("div.grounds", grounds(consultation)),
    descriptions(consultation),
  );
}

function detailsAndAdvice(consultation, outcome) {
  const { advice } = FACTS.outcomes[outcome];
  const either = texts =>
    texts
      .map(text => element("b", element("bdi", text || say("blank"))))
      .reduce((first, second) => say("or", { first, second }));
  const details = consultation
    .detailsOf(outcome)
    .map(([term, texts]) => element("p", element("bdi", term), ": ", either(texts)));
  return [details, advice && element("p.advice", advice)];
}

/** The rows of a key to check the specimen against: those that fit, or else the nearest. */
function descriptions({ untaught, isOverruled }) {
  if (FACTS.kind !== "key" || isOverruled) return null;
  const rows = untaught.rows.length ? untaught.rows : [untaught.nearest[0].row];
  const describe = ({ outcome, tests }) =>
    tests.length > 0 && [
      sentence("description", { outcome: nameOf(outcome) }),
      element("div.needs", tests.map(cell)),
    ];
  return element("div.description", rows.slice(0, MOST_DESCRIBED).map(describe));
}

function cell([column, , text]) {
  const { prompt } = FACTS.attributes[column];
  return element("p", element("bdi", prompt), " ", element("b", element("bdi", text)));
}

/** A key's nearest rows, each with the answers that rule it out and a button to change them. */
function nearestRows({ nearest }) {
  const misfit = test => {
    const [column] = test;
    const answer = visit.steps.get(column)?.shown;
    return element("div.needs", cell(test), sentence("you_said", { answer }), changeButton(column));
  };
  const line = ({ row, misfits }) =>
    element("li", element("span", nameOf(row.outcome)), misfits.map(misfit));
  return element("ol.ranking", nearest.slice(0, MOST_DESCRIBED).map(line));
}

/** What backs a decided conclusion, and what a person should know about it. */
function grounds({ untaught, isOverruled }) {
  if (isOverruled) {
    const hasOwn = (untaught.question === null || untaught.isConfirming) && untaught.decided;
    return [
      sentence("taught"),
      hasOwn && sentence("overruled", { outcome: nameOf(untaught.conclusion) }),
    ];
  }
  if (FACTS.kind !== "records") {
    const [row, other] = untaught.rows;
    return other ? sentence("every_way") : sentence("row", { row: `${row.number}` });
  }
  const { conclusion, shares, nodes, without } = untaught;
  const isRival = each => each !== conclusion && shares.get(each) >= FACTS.sizeableShare - 1e-9;
  const rivals = nodes.hasEvidence ? untaught.possible.filter(isRival) : [];
  const isFavoured = each => untaught.importance(conclusion) > untaught.importance(each);
  const isWeak = shares.get(conclusion) < FACTS.decidingShare - 1e-9;
  return [
    untaught.places.length > 1 && !untaught.isEstimate && sentence("every_way"),
    evidence(untaught),
    without.map(each => sentence("without", { question: FACTS.attributes[each].prompt })),
    without.length > 0 && shares.size > 1 && sentence("may_change"),
    rivals.map(each =>
      sentence("could_also", { outcome: nameOf(each), share: percent(shares.get(each)) }),
    ),
    isWeak &&
      untaught.possible.some(isFavoured) &&
      sentence("important", { outcome: nameOf(conclusion) }),
  ];
}

function doubts(consultation) {
  const { untaught, conclusion, possible, shares, answers, lesson, objections } = consultation;
  const rules = [...objections, ...(FACTS.kind === "rules" && !lesson ? untaught.rows : [])];
  const needsOf = needs(rules, answers);
  const notesOn = outcome => [
    FACTS.kind === "rules" && element("div.details", detailsAndAdvice(consultation, outcome)),
    needsOf(outcome),
  ];
  const outcomes = ranking(possible, untaught.decided ? new Map() : shares, notesOn);
  const advice = [...answers.values()].includes(null) && element("p.note", say("find_out"));
  if (untaught.decided || lesson) {
    return [sentence("unless_taught", { outcome: nameOf(conclusion) }), outcomes, advice];
  }
  if (FACTS.kind === "records") {
    return [leaning(untaught), outcomes, element("div.grounds", evidence(untaught)), advice];
  }
  const open = possible.length > 0 && [sentence("could_be"), outcomes];
  if (untaught.rows.length) {
    const disputed = (untaught.disputedRows ?? []).map(row => row.number).join(", ");
    return [
      open,
      FACTS.kind === "key" &&
        untaught.possible.length === 1 &&
        sentence("unchecked", { outcome: nameOf(untaught.conclusion) }),
      disputed !== "" && sentence("rows_disagree", { rows: disputed }),
      untaught.mayBeUncovered && sentence("maybe_no_rule"),
      advice,
    ];
  }
  if (FACTS.kind === "rules") return [sentence("no_rule"), open];
  return [sentence("no_row"), open, sentence("nearest"), nearestRows(untaught)];
}

function leaning({ conclusion, shares, isTie, isDisputed }) {
  if (isDisputed) return sentence("disputed", { outcome: nameOf(conclusion) });
  if (isTie) return sentence("tie");
  const isOutnumbered = [...shares.values()].some(each => each > shares.get(conclusion) + 1e-9);
  return sentence(isOutnumbered ? "important" : "leans", { outcome: nameOf(conclusion) });
}

function evidence({ cases, conclusion, isEstimate, nodes, shares }) {
  if (!nodes.hasEvidence && !isEstimate) return shares.size > 1 && sentence("no_counts");
  if (!cases) return isEstimate && sentence("estimate");
  const part = cases.get(conclusion) ?? 0,
    whole = sum([...cases.values()]);
  // A case with a missing value is shared among branches, so counts need not be whole.
  const isExact = [part, whole].every(each => Math.abs(each - Math.round(each)) < 1e-6);
  const hidesDissent = Math.round(part) === Math.round(whole) && part < 0.95 * whole;
  const amount = count => count.toFixed(!isExact && (hidesDissent || part < 1) ? 1 : 0);
  const shown = isExact ? amount(part) : say("about", { number: amount(part) });
  return sentence("cases", { part: shown, whole: amount(whole) });
}

/** For each outcome, a line for each of its rules, with the answers that the rule still needs. */
function needs(rules, answers) {
  const lines = new Map(rules.map(rule => [rule.outcome, []]));
  const isOpen = [...answers.values()].includes(null); // Rules that merely clash need nothing.
  for (const rule of rules) {
    const open = rule.tests.filter(([column]) => !isDefinite(answers.get(column)));
    const opening = open.length ? "if" : rule.tests.length ? "unless_other" : "otherwise";
    if (open.length || isOpen) lines.get(rule.outcome).push({ opening, open });
  }
  return outcome => {
    const all = lines.get(outcome) ?? [],
      hidden = all.length - MOST_RULES_SHOWN;
    return [
      all
        .slice(0, MOST_RULES_SHOWN)
        .map(({ opening, open }) => element("div.needs", sentence(opening), open.map(cell))),
      hidden > 0 && element("div.needs", sentence("others", { number: `${hidden}` })),
    ];
  };
}

/** The outcomes in order. Where they have shares, the least likely are summed up in one line. */
function ranking(outcomes, shares = new Map(), notesOn = () => []) {
  const line = (name, share, notes) =>
    element(
      "li",
      element("span", name),
      share > 0 && [element("b", percent(share)), bar(share)],
      notes,
    );
  const isMinor = (outcome, place) =>
    FACTS.kind === "records" && place >= RANKING_LENGTH && shares.has(outcome);
  const named = outcomes.filter((each, place) => !isMinor(each, place));
  const others = outcomes.filter(isMinor).map(each => shares.get(each));
  return element(
    "ol.ranking",
    named.map(each => line(nameOf(each), shares.get(each), notesOn(each))),
    others.length > 0 && line(say("others", { number: `${others.length}` }), sum(others)),
  );
}

function bar(share) {
  const filled = element("div");
  filled.style.width = `${100 * share}%`;
  return element("div.bar", filled);
}

/** Only none reads 0% and only all reads 100%. A half goes to the even side, as in the shell. */
function percent(share) {
  if (share < 0.005) return "<1%";
  if (share >= 0.995 && share < 1 - 1e-9) return ">99%";
  const exact = 100 * share;
  return `${exact % 1 === 0.5 ? 2 * Math.round(exact / 2) : Math.round(exact)}%`;
}
