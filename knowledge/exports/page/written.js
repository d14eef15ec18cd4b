// Repeats knowledge/written/situations.py and knowledge/written/consultation.py: rules, and keys.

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
      if (!isDefinite(answer) || !region.has(column) || facts.withheld.includes(column)) continue;
      region.delete(column);
      const accepting = this.book.alive.get(column)[atomOf(facts.attributes[column], answer)];
      this.alive = this.stillOfInterest(this.alive & accepting, region);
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
}

class RulesConsultation extends WrittenConsultation {
  /** The most important first, and then by row, with an otherwise row last. */
  get possible() {
    const importance = row => this.facts.outcomes[row.outcome].importance;
    const order = (a, b) =>
      importance(b) - importance(a) || !a.tests.length - !b.tests.length || a.number - b.number;
    return distinct([...this.rows].sort(order).map(row => row.outcome));
  }

  /** Nothing matters below a row that is sure to fit. */
  stillOfInterest(alive, region) {
    const [first] = members(alive & ~pendingIn(region));
    return first === undefined ? alive : alive & ((bit(first) - 1n) | this.book.ties(first));
  }

  /** What the top row that may yet fire needs. The author's own top rows go first. */
  get question() {
    if (this.allEndAlike(row => JSON.stringify([row.outcome, [...row.details].sort()])))
      return null;
    const wanted = this.facts.askFirst.find(column => this.unasked.includes(column));
    if (wanted !== undefined) return wanted;
    const firstWritten = new Map(this.facts.columns);
    for (const index of members(this.alive)) {
      const needs = this.unasked.filter(column => this.region.get(column).pending & bit(index));
      if (needs.length && this.mayFire(index)) return lowest(needs, each => firstWritten.get(each));
    }
    return null;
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
    return this.allEndAlike(row => row.outcome);
  }

  get shares() {
    return new Map(this.decided ? [[this.conclusion, 1]] : []);
  }

  get mayBeUncovered() {
    return this.book.mayEscape(this.region, this.alive);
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
  /** The attribute with the highest information gain over the rows that are possible. */
  get question() {
    if (this.decided || !this.alive) return null;
    const remainders = new Map();
    for (const column of this.unasked) {
      const groups = this.book.groups(column, this.region.get(column).atoms, this.alive);
      const branches = groups.map(each => each.accepting).filter(Boolean);
      if (branches.length > 1) remainders.set(column, billionths(this.remainder(branches)));
    }
    const wanted = this.facts.askFirst.find(column => remainders.has(column));
    const telling = [...remainders.keys()];
    const usable = telling.filter(column => !this.facts.withoutRanges.includes(column));
    return wanted ?? lowest(usable.length ? usable : telling, column => remainders.get(column));
  }

  get rows() {
    return members(this.alive).map(index => this.book.rows[index]);
  }

  get decided() {
    return this.possible.length === 1;
  }

  get shares() {
    const rows = this.rows.length;
    return new Map([...this.tally(this.alive)].map(([outcome, count]) => [outcome, count / rows]));
  }

  /** Where no row fits, it is the nearest outcome, if one is nearest. */
  get conclusion() {
    return super.conclusion ?? (this.nearest.length === 1 ? this.nearest[0] : null);
  }

  /** The outcomes of the rows that the fewest answers rule out. */
  get nearest() {
    const rulesOut = ([column, runs]) => {
      const answer = this.answers.get(column);
      return isDefinite(answer) && !inRuns(runs, atomOf(this.facts.attributes[column], answer));
    };
    const misfits = this.book.rows.map(row => row.tests.filter(rulesOut).length);
    const fewest = lowest(misfits, count => count);
    return distinct(this.book.rows.filter((_, i) => misfits[i] === fewest).map(row => row.outcome));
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
