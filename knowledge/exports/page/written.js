// Repeats situations.py, confirming.py and consultation.py in knowledge/written/: rules, and keys.

const distinct = items => [...new Set(items)];

class WrittenConsultation {
  constructor(facts, answers) {
    this.facts = facts;
    this.answers = answers;
    this.book = facts.book ??= new Rulebook(facts);
    this.without = [];

    const region = new Map(this.book.everywhere);
    this.alive = this.stillOfInterest(this.book.everyRow, region);
    for (const [column, answer] of answers) {
      if (answer === null || !region.has(column) || facts.withheld.includes(column)) continue;
      // Between the bands `1-4` and `5-64`, a total of 4.5 is either 4 or 5.
      const attribute = facts.attributes[column];
      const values = (answer.values ?? [answer]).flatMap(each => seamAt(attribute, each) ?? each);
      region.set(column, this.book.domain(column, atomsOf(attribute, { ...answer, values })));
      this.alive = this.stillOfInterest(this.alive & region.get(column).accepting, region);
    }
    this.region = new Map([...region].filter(([, each]) => each.pending & this.alive));
    this.unasked = [...this.region.keys()].filter(
      column => !answers.has(column) && !facts.withheld.includes(column),
    );
  }

  stillOfInterest(alive) {
    return alive;
  }

  get possible() {
    return distinct(this.rows.map(row => row.outcome));
  }

  get conclusion() {
    return this.rows[0]?.outcome ?? null;
  }

  get shares() {
    return new Map(this.decided ? [[this.conclusion, 1]] : []);
  }

  rowsIn(rows) {
    return members(rows).map(index => this.book.rows[index]);
  }

  /** Of some attributes, the one that the top row needs. The author's own top rows go first. */
  firstNeeded(columns, indexes, mayFire = () => true) {
    const wanted = this.facts.askFirst.find(column => columns.includes(column));
    if (wanted !== undefined) return wanted;
    const firstWritten = new Map(this.facts.columns);
    for (const index of indexes) {
      const needs = columns.filter(column => this.region.get(column).pending & bit(index));
      if (needs.length && mayFire(index)) return lowest(needs, each => firstWritten.get(each));
    }
    return null;
  }
}

class RulesConsultation extends WrittenConsultation {
  /** The most important first, and then by row, with an otherwise row last. */
  get possible() {
    const importance = row => this.facts.outcomes.get(row.outcome).importance;
    const order = (a, b) =>
      importance(b) - importance(a) || !a.tests.length - !b.tests.length || a.number - b.number;
    return distinct([...this.rows].sort(order).map(row => row.outcome));
  }

  /** Nothing matters below a row that is sure to fit. */
  stillOfInterest(alive, region) {
    const [first] = members(alive & ~pendingIn(region));
    return first === undefined ? alive : alive & ((bit(first) - 1n) | this.book.ties(first));
  }

  get question() {
    if (this.isSettled) return null;
    return this.firstNeeded(this.unasked, members(this.alive), index => this.mayFire(index));
  }

  get isSettled() {
    return (this.endsAlike ??= this.allEndAlike(row => row.saying));
  }

  /** Whether a definite answer could still change the result. */
  isUnsettled(column) {
    const needing = members((this.region.get(column)?.pending ?? 0n) & this.alive);
    return !this.isSettled && needing.some(index => this.mayFire(index));
  }

  get asAnswer() {
    return this.mayBeUncovered ? null : { values: super.possible };
  }

  /** Of tied rows, the upper in the file leads. */
  get rows() {
    return (this.openRows ??= members(this.alive)
      .filter(index => this.mayFire(index))
      .map(index => this.book.rows[index])
      .sort((a, b) => a.tie - b.tie || a.number - b.number));
  }

  /** The open rows that are tied with an open row of another outcome. */
  get disputedRows() {
    return this.rows.filter(a => this.rows.some(b => a.tie === b.tie && a.outcome !== b.outcome));
  }

  get decided() {
    return (this.isDecided ??= this.allEndAlike(row => row.outcome));
  }

  get mayBeUncovered() {
    return (this.hasGap ??= this.book.mayEscape(this.region, this.alive));
  }

  /** Whether some row fires whatever the open answers are, and all that can say the same. */
  allEndAlike(saying) {
    const alive = members(this.alive),
      says = index => saying(this.book.rows[index]);
    const differs = index => says(index) !== says(alive[0]) && this.mayFire(index);
    return alive.length > 0 && !alive.some(differs) && !this.mayBeUncovered;
  }

  mayFire(index) {
    const above = this.alive & (bit(index) - 1n) & ~this.book.ties(index);
    return !above || this.book.mayEscape(this.book.inside(index, this.region), above);
  }
}

class KeyConsultation extends WrittenConsultation {
  get question() {
    return this.identifyingQuestion ?? this.confirmingQuestion;
  }

  get isConfirming() {
    return this.identifyingQuestion === null && this.confirmingQuestion !== null;
  }

  /** Tell the rows that fit apart. If one outcome is left unchecked, ask about its cells. */
  get identifyingQuestion() {
    if (this.decided || !this.alive) return null;
    if (this.possible.length === 1) return this.exactLast(this.unasked)[0] ?? null;
    return this.mostTelling(this.alive, this.unasked);
  }

  /** Tell the nearest rows apart, and then tell them from those with one conflict more. */
  get confirmingQuestion() {
    const setOf = some => some.reduce((rows, { index }) => rows | bit(index), 0n);
    const near = this.nearest,
      leaders = near.filter(each => each.misfits.length === near[0].misfits.length),
      chosen = setOf(leaders),
      rivals = setOf(near.filter(each => each.row.outcome !== near[0].row.outcome));
    const columns = [...this.book.everywhere.keys()].filter(
      column => !this.answers.has(column) && !this.facts.withheld.includes(column),
    );
    if (chosen & rivals) return this.mostTelling(chosen, columns);
    const worth = new Map();
    for (const column of columns) {
      let alike = 0n,
        others = 0n;
      for (const alive of this.book.alive.get(column).slice(0, -1)) {
        if (alive & chosen) alike |= alive;
        else others |= alive;
      }
      const mayDiffer = rivals & others & this.book.everywhere.get(column).pending;
      const unlike = members(rivals & ~alike).length;
      // The unlike rivals count first, and those that may differ only break a tie.
      if (mayDiffer) worth.set(column, unlike * near.length + members(mayDiffer).length);
    }
    return lowest(this.exactLast([...worth.keys()]), column => -worth.get(column));
  }

  /** The attribute with the highest information gain over some rows. */
  mostTelling(rows, columns) {
    const remainders = new Map();
    for (const column of columns) {
      const byAtom = this.book.alive.get(column).slice(0, -1);
      const branches = distinct(byAtom.map(alive => alive & rows)).filter(Boolean);
      if (branches.length > 1) remainders.set(column, billionths(this.remainder(branches)));
    }
    const wanted = this.facts.askFirst.find(column => remainders.has(column));
    return wanted ?? lowest(this.exactLast([...remainders.keys()]), each => remainders.get(each));
  }

  exactLast(columns) {
    const usable = columns.filter(column => !this.facts.withoutRanges.includes(column));
    return usable.length ? usable : columns;
  }

  get rows() {
    return this.rowsIn(this.alive);
  }

  get decided() {
    const checks = ([column, { pending }]) => this.isKnown(column) && pending & this.alive;
    return this.possible.length === 1 && [...this.book.everywhere].some(checks);
  }

  isKnown(column) {
    return isDefinite(this.answers.get(column)) && !this.facts.withheld.includes(column);
  }

  get shares() {
    const rows = this.rows.length;
    return new Map([...this.tally(this.alive)].map(([outcome, count]) => [outcome, count / rows]));
  }

  /** Where no row fits, it is the nearest outcome, if one is nearest. */
  get conclusion() {
    if (this.alive) return super.conclusion;
    const [{ row, misfits }, ...others] = this.nearest;
    const ties = each => each.misfits.length === misfits.length && each.row.outcome !== row.outcome;
    return others.some(ties) ? null : row.outcome;
  }

  /** The near rows, by how many answers rule each out, and then by how far its numbers are. */
  get nearest() {
    if (this.nearRows) return this.nearRows;
    const rulesOut = ([column, runs]) =>
      this.isKnown(column) &&
      !inRuns(runs, atomOf(this.facts.attributes[column], this.answers.get(column)));
    const all = this.book.rows.map((row, index) => {
      const misfits = row.tests.filter(rulesOut);
      return { row, index, misfits, distance: sum(misfits.map(test => this.distance(test))) };
    });
    const fewest = lowest(all, each => each.misfits.length).misfits.length;
    return (this.nearRows = all
      .filter(each => each.misfits.length <= fewest + 1)
      .sort((a, b) => a.misfits.length - b.misfits.length || a.distance - b.distance));
  }

  distance([column, runs]) {
    const { choices, cuts } = this.facts.attributes[column],
      answer = this.answers.get(column);
    if (choices) return 0;
    const gaps = runs.flat().map(atom => Math.abs(answer - (cuts[atom - 1] ?? Infinity)));
    return Math.min(...gaps) / (Math.abs(answer) || 1);
  }

  /** The entropy to expect after a question. A row may be in several branches. */
  remainder(branches) {
    const nLogN = count => count * Math.log2(count);
    const tallies = branches.map(rows => [...this.tally(rows).values()]);
    const bits = tallies.map(counts => nLogN(sum(counts)) - sum(counts.map(nLogN)));
    return sum(bits) / sum(tallies.map(sum));
  }

  tally(rows) {
    const counts = new Map();
    for (const index of members(rows)) add(counts, this.book.rows[index].outcome, 1);
    return counts;
  }
}
