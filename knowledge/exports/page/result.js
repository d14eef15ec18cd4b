// Draws the result of a consultation that has no question left.

const RANKING_LENGTH = 8,
  MOST_RULES_SHOWN = 3,
  MOST_DESCRIBED = 3;

const sentence = (key, parts) => element("p", say(key, parts));

function drawResult(consultation) {
  const { decided, conclusion, hits } = consultation,
    { evidence, reasons } = explain(consultation);
  const [backing, ...said] = [evidence, ...reasons].map(each => each && element("p", tell(each)));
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
    element("div.grounds", backing, said),
    below,
  );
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

/** The consultations of the tables of points that the result rests on. */
function sums(consultation) {
  const { untaught, isOverruled } = consultation;
  const tables = untaught.chain?.map(index => untaught.part(index)) ?? [consultation];
  return tables.filter(own => !isOverruled && !own.isOverruled && own.untaught.totals);
}

/** The rows that are sure to count, each with its points. */
function points({ facts, untaught }) {
  const line = ({ number, outcome, tests }) =>
    element(
      "li",
      element("div", tests.length ? cells(tests, facts) : sentence("row", { row: `${number}` })),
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
  const advice = [...answers.values()].includes(null) && element("p.note", say("find_out"));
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
