// Finds which answers matter to a result, by consulting again with one left out or changed.

const MOST_TRIED = 12; // answers to one question

/** The consultations of the tables that a result rests on. */
function tablesOf(consultation) {
  const { untaught, isOverruled } = consultation;
  const chain = !isOverruled && untaught.chain;
  return chain ? chain.map(index => untaught.part(index)) : [consultation];
}

/** The consultations of the tables of points that the result rests on. */
const sums = consultation =>
  tablesOf(consultation).filter(own => !own.isOverruled && own.untaught.totals);

/** A text that is the same for two consultations only if their results are. */
function standing(consultation) {
  const outline = ({ decided, conclusion, possible, shares, rows, objections, untaught }) => [
    [decided, conclusion, possible, [...shares.values()].map(billionths), untaught.totals],
    [rows, objections].map(some => some.map(row => row.number)),
    !rows.length && untaught.nearest?.map(({ index, misfits }) => [index, misfits.length]),
  ];
  return JSON.stringify([consultation, ...tablesOf(consultation)].map(outline));
}

/** The answered attributes that a finished consultation could do without, all at once. */
function notCounted(consultation) {
  const kept = new Map(consultation.answers),
    result = standing(consultation);
  return [...kept].reverse().flatMap(([column, answer]) => {
    if (answer === null) return [];
    const trial = new Consultation(FACTS, new Map([...kept].filter(([each]) => each !== column)));
    if (trial.question !== null || standing(trial) !== result) return [];
    kept.delete(column);
    return [column];
  });
}

/** The attributes that lead to a table's result. Those that only rule others out are left out. */
function leadingTo({ facts, answers, lesson, isOverruled, rows, untaught }) {
  const applying = isOverruled ? [lesson] : rows;
  if (untaught.totals && !isOverruled) return []; // The points are listed.
  const isByRule = isOverruled || (facts.kind === "rules" && rows.every(row => row.tests.length));
  const tests = isByRule ? applying.flatMap(row => row.tests) : [...answers];
  return tests.map(([column]) => inWhole(facts, column));
}

const inWhole = (facts, column) => (facts === FACTS ? column : facts.attributes[column].shared);

/** The attribute with "I don't know" whose answers leave the least doubt, if any would help. */
function bestToFindOut(consultation) {
  const { answers } = consultation,
    result = standing(consultation),
    doubts = new Map();
  for (const column of [...answers.keys()].filter(each => answers.get(each) === null)) {
    const trials = answersToTry(column)
      .map(answer => new Consultation(FACTS, new Map(answers).set(column, answer)))
      .filter(trial => trial.possible.length || sums(trial).length);
    if (trials.some(trial => standing(trial) !== result)) {
      doubts.set(column, billionths(sum(trials.map(doubtIn)) / trials.length));
    }
  }
  return lowest([...doubts.keys()], column => doubts.get(column));
}

/** 0 if it is decided. Otherwise it is from 1 to 2, and more where more is open. */
function doubtIn(consultation) {
  const { decided, shares, possible } = consultation;
  const totals = sums(consultation).map(own => own.untaught.totals.values),
    widths = totals.map(values => values.at(-1) - values[0]);
  const outcomes = shares.size ? 1 / Math.max(...shares.values()) : possible.length;
  return decided ? 0 : 2 - 1 / (1 + outcomes + sum(widths));
}

/** Each choice, or a number from each range that is told apart. Of many, an even spread. */
function answersToTry(column) {
  const { choices } = FACTS.attributes[column];
  const all = choices?.map(([value]) => value) ?? numbersToTry(column);
  return all.filter((_, place) => place % Math.ceil(all.length / MOST_TRIED) === 0);
}

function numbersToTry(column) {
  const cuts = [FACTS, ...(FACTS.parts ?? [])].flatMap(facts => {
    const own = facts.attributes.findIndex((_, each) => inWhole(facts, each) === column);
    if (own < 0) return [];
    const thresholds = nodes =>
      nodes.attribute
        .flatMap((each, node) => (each === own ? childrenOf(nodes, node).slice(0, -1) : []))
        .map(child => nodes.high[child]);
    return [...facts.attributes[own].cuts, ...(facts.trees ?? []).flatMap(thresholds)];
  });
  const sorted = distinct(cuts).sort(ascending);
  return [(sorted[0] ?? 0) - 1, ...sorted];
}
