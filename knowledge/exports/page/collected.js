// Repeats collecting.py and collected.py in knowledge/written/: the policies `all` and `sum`.

const JOINT = "; ",
  MOST_TOTALS = 200;

class CollectingConsultation extends WrittenConsultation {
  constructor(facts, answers) {
    super(facts, answers);
    this.pending = pendingIn(this.region);
    this.ordinary = this.alive & ~facts.lastResorts.reduce((rows, index) => rows | bit(index), 0n);
    this.sure = (this.ordinary || this.alive) & ~this.pending;
    const isCovered = this.alive === this.ordinary || !this.mayEscape(this.ordinary);
    this.open = isCovered ? this.ordinary : this.alive;
    this.rows = this.rowsIn(this.open);
    this.doubtful = this.ordinary & this.pending;
  }

  /** What the top row needs, of those that could still add something. */
  get question() {
    const needed = this.unasked.filter(column => this.isUnsettled(column));
    return this.firstNeeded(needed, members(this.doubtful));
  }

  isUnsettled(column) {
    return Boolean((this.region.get(column)?.pending ?? 0n) & this.doubtful);
  }

  mayEscape(rows) {
    return !(rows & ~this.pending) && this.book.mayEscape(this.region, rows);
  }
}

class AllConsultation extends CollectingConsultation {
  constructor(facts, answers) {
    super(facts, answers);
    // A row adds nothing if it says the same as an upper one that is sure to count.
    for (const index of members(this.sure)) {
      this.doubtful &= ~(this.book.agreeing(index) & -bit(index));
    }
    // Of rows that agree, one stands for all if any of them must fit.
    let hits = this.sure;
    for (const index of members(this.doubtful)) {
      const alike = this.ordinary & this.book.agreeing(index);
      if (!(alike & hits) && alike !== bit(index) && !this.mayEscape(alike)) hits |= bit(index);
    }
    this.hits = distinct(this.rowsIn(hits).map(row => row.outcome));
    this.decided = hits !== 0n && this.rows.every(row => this.hits.includes(row.outcome));
  }

  get conclusion() {
    return this.hits.join(JOINT) || null;
  }

  /** Until it is decided, these are the single outcomes that apply, or may. */
  get possible() {
    return this.decided ? [this.conclusion] : super.possible;
  }

  get mayBeUncovered() {
    return this.mayEscape(this.alive);
  }
}

class SumConsultation extends CollectingConsultation {
  constructor(facts, answers) {
    super(facts, answers);
    let totals = [this.pointsOf(this.sure)],
      isRange = false;
    for (const options of this.options()) {
      totals = distinct(totals.flatMap(total => options.map(points => this.rounded(total + points))));
      isRange ||= totals.length > MOST_TOTALS;
      if (isRange) totals = [lowest(totals, each => each), lowest(totals, each => -each)];
    }
    if (this.open & ~this.ordinary) totals.push(this.pointsOf(this.open & ~this.ordinary));
    this.totals = { values: distinct(totals).sort(ascending), isRange };
    this.decided = this.totals.values.length === 1;
  }

  get asAnswer() {
    return this.totals;
  }

  get conclusion() {
    return this.decided ? `${this.totals.values[0]}` : null;
  }

  get possible() {
    return this.decided ? [this.conclusion] : [];
  }

  detailsOf() {
    return [];
  }

  adviceFor() {
    return "";
  }

  rounded(total) {
    return Number(total.toFixed(this.facts.decimals)) + 0; // Adding 0 turns -0 into 0.
  }

  pointsOf(rows) {
    return this.rounded(sum(this.rowsIn(rows).map(row => Number(row.outcome))));
  }

  /** The points that each missing answer may add. A row that needs two stands alone. */
  options() {
    const twice = pendingTwiceIn(this.region) & this.ordinary;
    const byAnswer = [...this.region].map(([column, { atoms, pending }]) =>
      this.book
        .groups(column, atoms, pending & this.ordinary & ~twice)
        .map(group => this.pointsOf(group.accepting)),
    );
    return [...members(twice).map(index => [0, this.pointsOf(bit(index))]), ...byAnswer];
  }
}
