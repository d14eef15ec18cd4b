// Draws the result of a consultation that has no question left, or how things stand before that.

const RANKING_LENGTH = 8,
  MOST_RULES_SHOWN = 3,
  MOST_DESCRIBED = 3,
  UNKNOWNS_BEFORE_STOP = 3;

const sentence = (key, parts) => element("p", say(key, parts));

function drawResult(consultation, uncounted = []) {
  const { decided, conclusion, hits } = consultation,
    { evidence, reasons } = explain(consultation);
  const [backing, ...said] = [evidence, ...reasons].map(each => each && paragraph(each));
  const below = [sums(consultation).map(points), descriptions(consultation), noticeAgain()];
  if (!decided) {
    const body = doubts(consultation, backing, said);
    return element("section.result.undecided", heading(say("undecided")), body, below);
  }
  return element(
    "section.result",
    hits?.length > 1
      ? [heading(say("apply")), applying(consultation)]
      : [
          urgentBadge(conclusion),
          heading(say("conclusion", { outcome: labelOf(conclusion) })),
          detailsAndAdvice(consultation, conclusion),
        ],
    because(consultation, uncounted),
    element("div.grounds", backing, said),
    below,
  );
}

/** Later answers may overturn even what looks decided, so nothing here is put as sure. */
function drawSoFar(consultation) {
  const { untaught, possible, shares, hits } = consultation;
  const outcomes = possible.length ? possible : untaught.nearest?.map(each => each.row.outcome);
  const notesOn = outcome =>
    FACTS.kind === "rules" && element("div.details", detailsAndAdvice(consultation, outcome));
  const isOpen = ({ key }) => ["total_between", "maybe_no_rule", "no_row"].includes(key);
  return element(
    "section.result.undecided",
    heading(say("so_far")),
    sentence("may_go_on"),
    explain(consultation).reasons.filter(isOpen).map(paragraph),
    outcomes && [
      sentence(hits ? "may_apply" : "could_be"),
      ranking(distinct(outcomes), shares.size > 1 ? shares : new Map(), notesOn),
    ],
    button("choice", say("go_on"), () => show()),
    findOut(consultation),
    noticeAgain(),
  );
}

function stopButton({ answers }) {
  const unknowns = [...answers.values()].filter(answer => answer === null).length;
  const stop = () => show({ isStopped: true });
  return unknowns >= UNKNOWNS_BEFORE_STOP && button("minor", say("stop"), stop);
}

function because(consultation, uncounted) {
  const { answers } = consultation,
    leading = tablesOf(consultation).flatMap(leadingTo);
  const isReason = column =>
    answers.get(column) !== null && leading.includes(column) && !uncounted.includes(column);
  const lines = cells([...answers.keys()].filter(isReason).map(column => asAnswered([column])));
  return lines.length > 0 && element("div.because", element("h3", say("why")), lines);
}

/** A row's test, with the person's own answer in place of its words. */
function asAnswered([column, runs, text], facts = FACTS) {
  const step = visit.steps.get(inWhole(facts, column));
  return [column, runs, isDefinite(step?.answer) ? step.shown : text];
}

function findOut(consultation) {
  const column = bestToFindOut(consultation);
  if (column === null) return null;
  return element(
    "div.find-out",
    sentence("find_out"),
    element("p", element("b", FACTS.attributes[column].prompt)),
    button("choice", say("answer_now"), () => show({ changing: column })),
  );
}

/** A row's number is for the author, who finds it on the printout. */
function paragraph(message) {
  const isRow = ["row", "row_in"].includes(message.key);
  return element(isRow ? "small.printed" : "p", tell(message));
}

/** One message may quote another. */
function tell({ key, parts }) {
  return say(key, parts.text ? { ...parts, text: tell(parts.text) } : parts);
}

function detailsAndAdvice(consultation, outcome) {
  const advice = consultation.adviceFor(outcome);
  const bold = text => element("b", element("bdi", text || say("blank")));
  const details = consultation
    .detailsOf(outcome)
    .map(labelDetail)
    .map(([term, texts]) => element("p", element("bdi", term), ": ", either(texts.map(bold))));
  return [details, advice && element("p.advice", advice)];
}

function applying(consultation) {
  const notesOn = outcome => element("div.details", detailsAndAdvice(consultation, outcome));
  return ranking(consultation.hits, new Map(), notesOn);
}

/** The rows that are sure to count, each with its points. */
function points({ facts, untaught }) {
  const given = tests => tests.map(test => asAnswered(test, facts));
  const line = ({ outcome, tests }) =>
    element(
      "li",
      element("div", tests.length ? cells(given(tests), facts) : sentence("always")),
      element("b", element("bdi", localised(Number(outcome) > 0 ? `+${outcome}` : outcome))),
    );
  const rows = untaught.rowsIn(untaught.sure);
  if (!rows.length) return null;
  return element("div.points", element("h3", facts.target), element("ol", rows.map(line)));
}

/** The rows of a key to check the specimen against: those that fit, or else the nearest. */
function descriptions({ untaught, isOverruled }) {
  if (FACTS.kind !== "key" || isOverruled) return null;
  const rows = untaught.rows.length ? untaught.rows : [untaught.nearest[0].row];
  const describe = ({ outcome, tests }) =>
    tests.length > 0 && [
      sentence("description", { outcome: labelOf(outcome) }),
      element("div.needs", cells(tests)),
    ];
  return element("div.description", rows.slice(0, MOST_DESCRIBED).map(describe));
}

function cells(tests, { attributes } = FACTS) {
  return tests.map(([column, , text]) => {
    const { prompt } = attributes[column];
    return element("p", element("bdi", prompt), " ", element("b", element("bdi", text)));
  });
}

/** A key's nearest rows, each with the answers that rule it out and a button to change them. */
function nearestRows({ nearest }) {
  const misfit = test => {
    const [column] = test;
    const answer = visit.steps.get(column)?.shown;
    const said = sentence("you_said", { answer });
    return element("div.needs", cells([test]), said, changeButton(column));
  };
  const line = ({ row, misfits }) =>
    element("li", element("span", labelOf(row.outcome)), misfits.map(misfit));
  return element("ol.ranking", nearest.slice(0, MOST_DESCRIBED).map(line));
}

function doubts(consultation, backing, reasons) {
  const { untaught, possible, shares, answers, lesson, objections, hits } = consultation;
  const isOneTable = FACTS.kind === "rules" && !FACTS.parts;
  const needsOf = needs([...objections, ...(isOneTable && !lesson ? untaught.rows : [])], answers);
  const notesOn = outcome => [
    FACTS.kind === "rules" && element("div.details", detailsAndAdvice(consultation, outcome)),
    needsOf(outcome),
  ];
  const listed = outcomes => ranking(outcomes, untaught.decided ? new Map() : shares, notesOn);
  const advice = findOut(consultation);
  if (untaught.decided || lesson || FACTS.kind === "records") {
    const [first, ...others] = reasons;
    return [first, listed(possible), element("div.grounds", backing, others), advice];
  }
  // A correction that may yet hold would overrule all that applies.
  const sure = objections.length ? [] : (hits ?? []),
    others = possible.filter(outcome => !sure.includes(outcome));
  const open = [
    sure.length > 0 && [sentence("apply"), applying(consultation)],
    others.length > 0 && [sentence(hits ? "may_apply" : "could_be"), listed(others)],
  ];
  if (untaught.rows.length) return [open, reasons, advice];
  return [reasons, open, FACTS.kind === "key" && [sentence("nearest"), nearestRows(untaught)]];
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
        .map(({ opening, open }) => element("div.needs", sentence(opening), cells(open))),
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
      share > 0 && [element("b", localised(percent(share))), bar(share)],
      notes,
    );
  const isMinor = (outcome, place) =>
    FACTS.kind === "records" && place >= RANKING_LENGTH && shares.has(outcome);
  const major = outcomes.filter((each, place) => !isMinor(each, place));
  const named = outcome => [urgentBadge(outcome), labelOf(outcome)];
  const others = outcomes.filter(isMinor).map(each => shares.get(each));
  return element(
    "ol.ranking",
    major.map(each => line(named(each), shares.get(each), notesOn(each))),
    others.length > 0 && line(say("others", { number: `${others.length}` }), sum(others)),
  );
}

function bar(share) {
  const filled = element("div");
  filled.style.width = `${100 * share}%`;
  return element("div.bar", filled);
}
