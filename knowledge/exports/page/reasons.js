// Chooses the same messages as knowledge/consulting/result.py.

const message = (key, parts = {}) => ({ key, parts });
const either = texts => texts.reduce((first, second) => say("or", { first, second }));

/** What backs the leading outcome, and why it is undecided or what to bear in mind. */
function explain(consultation) {
  const [evidence, ...reasons] = messagesOf(consultation);
  const labelled = ({ key, parts }) =>
    message(key, { ...parts, outcome: labelOf(parts.outcome ?? "", consultation.facts) });
  return { evidence, reasons: reasons.flat(Infinity).filter(Boolean).map(labelled) };
}

/** The evidence, or nothing in its place, and then the reasons. */
function messagesOf({ untaught, lesson, decided, conclusion, isOverruled, facts }) {
  if (!decided && (lesson || untaught.decided)) {
    return [null, message("unless_taught", { outcome: conclusion })];
  }
  if (isOverruled) {
    const hasOwn = (untaught.question === null || untaught.isConfirming) && untaught.decided;
    return [message("taught"), hasOwn && message("overruled", { outcome: untaught.conclusion })];
  }
  if (facts.engine === "linked") return [evidenceOfTables(untaught), reasonsOfTables(untaught)];
  if (facts.engine === "records") return [evidenceOfCases(untaught), reasonsOfCases(untaught)];
  if (facts.engine !== "sum") return [evidenceOfRows(untaught), reasonsOfRows(untaught)];
  const { values } = untaught.totals;
  const between = message("total_between", { low: `${values[0]}`, high: `${values.at(-1)}` });
  return [null, !decided && between];
}

function evidenceOfTables({ decided, last }) {
  if (!decided || last.length > 1) return decided && message("every_way");
  const { evidence } = explain(last[0]);
  if (evidence?.key !== "row") return evidence;
  return message("row_in", { table: last[0].facts.title, ...evidence.parts });
}

/** Each value that was worked out, and each table's own reasons. */
function reasonsOfTables(linked) {
  const { chain } = linked;
  return chain.map(index => {
    const own = linked.part(index),
      { attributes, target, title } = own.facts;
    const workedOut = ({ column, name, inner }) =>
      chain.includes(inner) &&
      own.answers.get(column) !== null &&
      message("worked_out", { name, value: describe(attributes[column], own.answers.get(column)) });
    const share = percent(own.shares.get(own.conclusion) ?? 1);
    const isAValue = own.untaught.totals && !linked.route(0).includes(index);
    const hasItsSay = own.decided === linked.decided && !isAValue && own.question === null;
    return [
      linked.workedOut(index).map(workedOut),
      own.decided && share !== "100%" && message("from_cases", { name: target, share }),
      hasItsSay &&
        explain(own).reasons.map(text => message("in_table", { table: title, name: target, text })),
    ];
  });
}

function describe({ choices, affixes }, answer) {
  const values = answer.values ?? [answer];
  if (choices) return either(values.map(value => new Map(choices).get(value)));
  const numbers = [...values].sort(ascending).map(number => affixed(affixes, localised(number)));
  if (!answer.isRange && values.length <= 3) return either(numbers);
  return say("between", { low: numbers[0], high: numbers.at(-1) });
}

function evidenceOfRows({ rows, decided, hits }) {
  if (!decided) return null;
  if (rows.length > 1) return !hits && message("every_way");
  return message("row", { row: `${rows[0].number}` });
}

function reasonsOfRows(untaught) {
  const { rows, decided, possible, conclusion, facts } = untaught;
  if (!rows.length) return message(facts.kind === "key" ? "no_row" : "no_rule");
  if (decided) return null;
  const disputed = (untaught.disputedRows ?? []).map(row => row.number).join(", ");
  return [
    facts.kind === "key" && possible.length === 1 && message("unchecked", { outcome: conclusion }),
    disputed !== "" && message("rows_disagree", { rows: disputed }),
    untaught.mayBeUncovered && message("maybe_no_rule"),
  ];
}

function evidenceOfCases({ cases, conclusion, decided, isEstimate, places }) {
  if (places.length > 1) return decided && !isEstimate && message("every_way");
  if (!cases) return null;
  const part = cases.get(conclusion) ?? 0,
    whole = sum([...cases.values()]);
  // A case with a missing value is shared among branches. Say nothing if rounding misleads.
  const [some, every] = [part, whole].map(each => Math.floor(each + 0.500001));
  if (!some || (some === every && part < 0.95 * whole)) return null;
  const isExact = Math.abs(part - some) + Math.abs(whole - every) < 1e-6;
  const shown = isExact ? `${some}` : say("about", { number: `${some}` });
  return message("cases", { part: shown, whole: `${every}` });
}

function reasonsOfCases(untaught) {
  const { conclusion, shares, possible, nodes, without, facts } = untaught;
  const counts = untaught.isEstimate
    ? message("estimate")
    : !nodes.hasEvidence && shares.size > 1 && message("no_counts");
  if (!untaught.decided) return [leaning(untaught), counts];
  const isRival = each => each !== conclusion && shares.get(each) >= facts.sizeableShare - 1e-9;
  const rivals = nodes.hasEvidence ? possible.filter(isRival) : [];
  const isFavoured = each => untaught.importance(conclusion) > untaught.importance(each);
  const isWeak = shares.get(conclusion) < facts.decidingShare - 1e-9;
  return [
    counts,
    without.map(each => message("without", { question: facts.attributes[each].prompt })),
    without.length > 0 && shares.size > 1 && message("may_change"),
    rivals.map(outcome => message("could_also", { outcome, share: percent(shares.get(outcome)) })),
    isWeak && possible.some(isFavoured) && message("important", { outcome: conclusion }),
  ];
}

function leaning({ conclusion, shares, isTie, isDisputed }) {
  if (isDisputed) return message("disputed", { outcome: conclusion });
  if (isTie) return message("tie");
  const isOutnumbered = [...shares.values()].some(each => each > shares.get(conclusion) + 1e-9);
  return message(isOutnumbered ? "important" : "leans", { outcome: conclusion });
}

/** Only none reads 0% and only all reads 100%. A half goes to the even side, as in the shell. */
function percent(share) {
  if (share < 0.005) return "<1%";
  if (share >= 0.995 && share < 1 - 1e-9) return ">99%";
  const exact = 100 * share;
  return `${exact % 1 === 0.5 ? 2 * Math.round(exact / 2) : Math.round(exact)}%`;
}
