// Repeats knowledge/linked/consultation.py: each table has a consultation of its own.
//
// A part numbers its own attributes and values. An attribute's `shared` is its index in the whole,
// and `own` gives the part's index for each of the whole's values.

class LinkedConsultation {
  constructor(facts, answers) {
    this.facts = facts;
    this.answers = answers;
    this.parts = [];
    this.askers = new Map();
    this.without = [];
    this.shares = new Map();

    const route = this.route(0);
    this.last = route.map(index => this.part(index)).filter(own => endingsOf(own).length);
    const importance = outcome => facts.outcomes.get(outcome)?.importance ?? 1;
    this.possible = distinct(this.last.flatMap(endingsOf));
    this.possible.sort((a, b) => importance(b) - importance(a));
    this.decided = this.outcomes(0)?.values.length === 1 && this.possible.length === 1;
    this.question = this.asks(0);
    this.rows = this.last.flatMap(own => own.rows);
  }

  /** One table's consultation, with its derived values as they stand. */
  part(index) {
    if (this.parts[index]) return this.parts[index];
    const facts = this.facts.parts[index],
      answers = new Map();
    facts.attributes.forEach(({ shared, own }, column) => {
      const answer = this.answers.get(shared);
      if (answer !== undefined) answers.set(column, own[answer] ?? answer);
    });
    for (const use of this.workedOut(index)) answers.set(use.column, this.valueFor(use));
    return (this.parts[index] = new Consultation(facts, answers));
  }

  /** A table's derived attributes, but for those that a correction has asked for. */
  workedOut(index) {
    const { uses, attributes } = this.facts.parts[index];
    return uses.filter(({ column }) => !isDefinite(this.answers.get(attributes[column].shared)));
  }

  valueFor({ inner, values }) {
    const outcomes = this.outcomes(inner);
    if (!outcomes || outcomes.isRange) return outcomes;
    const byOutcome = new Map(values),
      valueOf = outcome => (isDefinite(outcome) ? outcome : byOutcome.get(outcome));
    const found = distinct(outcomes.values.map(valueOf));
    if (!found.every(isDefinite)) return null;
    return found.length === 1 ? found[0] : { values: found };
  }

  /** All that a table may end with, or null if it may end with no conclusion. */
  outcomes(start) {
    const found = [];
    for (const own of this.route(start).map(index => this.part(index))) {
      const answer = own.asAnswer;
      if (!answer) return null;
      const values = answer.values.filter(each => !own.facts.goes.has(each));
      if (values.length) found.push({ ...answer, values });
    }
    if (found.some(each => each.isRange)) return found.length === 1 ? found[0] : null;
    return { values: distinct(found.flatMap(each => each.values)) };
  }

  /** A table, and those that it goes to or may yet go to. */
  route(start) {
    const found = new Set([start]);
    for (const index of found) this.next(index).forEach(each => found.add(each));
    return [...found];
  }

  next(index) {
    const own = this.part(index);
    return openIn(own).flatMap(outcome => own.facts.goes.get(outcome) ?? []);
  }

  /** The tables that the result rests on, each before those that it uses or goes to. */
  get chain() {
    const found = new Set([0]);
    for (const index of found) {
      const uses = this.workedOut(index),
        asked = uses.length && this.part(index).asked,
        used = uses.filter(use => asked.has(use.column));
      for (const each of [...used.map(use => use.inner), ...this.next(index)]) found.add(each);
    }
    return [...found].sort(ascending);
  }

  /** What a table asks next, itself or through another. */
  asks(index) {
    if (!this.askers.has(index)) {
      const first = (found, following) => found ?? this.asks(following);
      this.askers.set(index, this.next(index).reduce(first, this.ownQuestion(index)));
    }
    return this.askers.get(index);
  }

  /** Go by the author's order: work a value out where it would otherwise be asked. */
  ownQuestion(index) {
    const own = this.part(index),
      { facts, question } = own;
    const waiting = this.workedOut(index).filter(
      ({ column, inner }) => own.isUnsettled(column) && this.asks(inner) !== null,
    );
    if (waiting.length) {
      const answers = new Map(own.answers);
      for (const { column } of waiting) answers.delete(column);
      const usual = new Consultation(facts, answers).question;
      const use = waiting.find(({ column }) => column === usual);
      if (use || question === null) return this.asks((use ?? waiting[0]).inner);
    }
    return facts.attributes[question]?.shared ?? null;
  }

  /** The leader of the table that the leaders go to. */
  get conclusion() {
    let own = this.part(0);
    while (own.facts.goes.has(own.conclusion)) own = this.part(own.facts.goes.get(own.conclusion));
    return own.conclusion;
  }

  /** They are the last table's, once the way to it is sure. */
  get hits() {
    if (this.decided) return this.last[0].hits;
    const route = this.route(0).map(index => this.part(index)),
      last = route.pop();
    return route.every(own => own.decided) ? last.hits : null;
  }

  /** A row that says "go to" may have details too. A later table's take their place. */
  detailsOf(outcome) {
    const found = new Map();
    for (const index of this.route(0).sort(ascending).reverse()) {
      const own = this.part(index);
      const ways = openIn(own).flatMap(name => {
        const later = found.get(own.facts.goes.get(name));
        if (later) return [[...own.detailsOf(name), ...later]];
        const isListed = own.decided && own.hits?.includes(outcome);
        return name === outcome || isListed ? [own.detailsOf(outcome)] : [];
      });
      if (ways.length) found.set(index, mergeDetails(ways));
    }
    return found.get(0);
  }

  adviceFor(outcome) {
    const mayGive = own => [...openIn(own), ...(own.hits ?? [])].includes(outcome);
    return this.last.find(mayGive)?.adviceFor(outcome);
  }
}

/** A learned tree that has decided still gives shares to other outcomes. They are shut. */
const openIn = own => (own.decided ? [own.conclusion] : own.possible);
const endingsOf = own => openIn(own).filter(outcome => !own.facts.goes.has(outcome));
