// Repeats knowledge/corrected.py: taught corrections, laid over any other consultation.

const UNTAUGHT = {
  records: LearnedConsultation,
  rules: RulesConsultation,
  key: KeyConsultation,
  all: AllConsultation,
  sum: SumConsultation,
  linked: LinkedConsultation,
};

/** Each detail that some rows have, with its different texts. An empty cell gives "". */
function mergeDetails(detailsOfRows) {
  const rows = detailsOfRows.map(details => new Map(details));
  const names = distinct(rows.flatMap(row => [...row.keys()]));
  return names.map(name => [name, distinct(rows.flatMap(row => row.get(name) ?? ""))]);
}

class Consultation {
  constructor(facts, answers) {
    this.facts = facts;
    this.answers = answers;
    this.untaught = new UNTAUGHT[facts.engine](facts, answers);
    this.openLessons = [];
    this.lesson = null;
    for (const lesson of facts.lessons) {
      const met = lesson.tests.map(test => this.meets(test));
      if (met.includes(false)) continue;
      this.openLessons.push(lesson);
      if (met.every(Boolean)) {
        this.lesson = lesson;
        break;
      }
    }
  }

  /** True, false, or null while it is open. A test without runs requires "don't know". */
  meets([column, runs]) {
    const answer = this.answers.get(column);
    if (answer === undefined || (runs && answer === null)) return null;
    if (!runs) return answer === null;
    const fits = atomsOf(this.facts.attributes[column], answer).map(atom => inRuns(runs, atom));
    return distinct(fits).length === 1 ? fits[0] : null;
  }

  /** The lessons that may hold, and would then change the reply. */
  get objections() {
    if (!this.openLessons.length) return [];
    const settled = this.lesson || this.untaught.decided ? this.conclusion : null;
    return this.openLessons.filter(lesson => lesson.outcome !== settled);
  }

  get question() {
    const own = this.lesson ? null : this.untaught.question;
    if ((own !== null && !this.untaught.isConfirming) || !this.objections.length) return own;
    const needed = this.openLessons.flatMap(lesson => lesson.tests.map(([column]) => column));
    return needed.find(column => !this.answers.has(column)) ?? own;
  }

  get conclusion() {
    return this.lesson ? this.lesson.outcome : this.untaught.conclusion;
  }

  get decided() {
    return (this.lesson !== null || this.untaught.decided) && !this.objections.length;
  }

  /** Whether a lesson holds, and the tree alone would not have said the same. */
  get isOverruled() {
    const agrees = this.untaught.decided && this.untaught.conclusion === this.conclusion;
    return this.lesson !== null && !agrees;
  }

  get shares() {
    if (!this.isOverruled) return this.untaught.shares;
    return new Map(this.decided ? [[this.conclusion, 1]] : []);
  }

  get possible() {
    const own = this.lesson ? [this.lesson.outcome] : this.untaught.possible;
    return distinct([...own, ...this.objections.map(lesson => lesson.outcome)]);
  }

  get rows() {
    return this.isOverruled ? [] : this.untaught.rows;
  }

  /** Under the policy `all`, the outcomes that apply whatever the missing answers are. */
  get hits() {
    const hits = this.untaught.hits ?? null;
    return hits && this.isOverruled ? [this.conclusion] : hits;
  }

  /** The details of an outcome's open rows, or else the table's. */
  detailsOf(outcome) {
    const own = !this.isOverruled && this.untaught.detailsOf?.(outcome);
    if (own) return own;
    const its = rows => rows.filter(row => row.outcome === outcome);
    const open = its(this.rows);
    const inTable = this.facts.rows ? its(this.facts.rows) : [this.facts.outcomes.get(outcome)];
    return mergeDetails((open.length ? open : inTable).map(row => row?.details));
  }

  adviceFor(outcome) {
    const { outcomes } = this.facts;
    const names = outcomes.has(outcome) ? [outcome] : outcome.split(JOINT);
    const advice = distinct(names.map(name => outcomes.get(name)?.advice)).filter(Boolean);
    return this.untaught.adviceFor?.(outcome) ?? advice.join("\n");
  }

  /** The result so far, as an answer to another table. Null means that it may be anything. */
  get asAnswer() {
    const { untaught, lesson } = this;
    let own = untaught.asAnswer;
    if (own === undefined) {
      const isTold = untaught.decided || untaught.possible.length > 1;
      own = untaught.question === null && isTold ? { values: openIn(untaught) } : null;
    }
    if (!this.objections.length) return lesson ? { values: [lesson.outcome] } : own;
    const isListed = lesson || (own && !untaught.totals);
    return isListed && untaught.possible.length ? { values: this.possible } : null;
  }

  /** Whether a definite answer could still change the result. Only rules can tell. */
  isUnsettled(column) {
    const needs = ({ tests }) => tests.some(test => test[0] === column && !this.meets(test));
    const isTaught = this.objections.length > 0 && this.openLessons.some(needs);
    return isTaught || (!this.lesson && this.untaught.isUnsettled(column));
  }

  /** The attributes that would be asked, or all with answers if that made a question needless. */
  get asked() {
    const given = new Map();
    for (;;) {
      const { question } = new Consultation(this.facts, given);
      if (question === null) return given;
      if (!this.answers.has(question)) return this.answers;
      given.set(question, this.answers.get(question));
    }
  }
}
