// Repeats knowledge/corrected.py: taught corrections, laid over any other consultation.

const UNTAUGHT = { records: LearnedConsultation, rules: RulesConsultation, key: KeyConsultation };

class Consultation {
  constructor(facts, answers) {
    this.facts = facts;
    this.answers = answers;
    this.untaught = new UNTAUGHT[facts.kind](facts, answers);
    this.openLessons = [];
    this.lesson = null;
    for (const lesson of facts.lessons.filter(each => this.mayHold(each, facts))) {
      this.openLessons.push(lesson);
      const isKnown = ([column, runs]) =>
        runs ? isDefinite(answers.get(column)) : answers.has(column);
      if (lesson.tests.every(isKnown)) {
        this.lesson = lesson;
        break;
      }
    }
  }

  /** A test without runs requires "don't know". */
  mayHold(lesson, facts) {
    return lesson.tests.every(([column, runs]) => {
      const answer = this.answers.get(column);
      return (
        !isDefinite(answer) || (runs && inRuns(runs, atomOf(facts.attributes[column], answer)))
      );
    });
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
    return this.lesson !== null && !(this.untaught.decided && this.untaught.conclusion === this.conclusion);
  }

  get shares() {
    if (!this.isOverruled) return this.untaught.shares;
    return new Map(this.decided ? [[this.conclusion, 1]] : []);
  }

  get possible() {
    const own = this.lesson ? [this.lesson.outcome] : this.untaught.possible;
    return distinct([...own, ...this.objections.map(lesson => lesson.outcome)]);
  }

  /** Each detail that an outcome may have, with its different texts. An empty cell gives "". */
  detailsOf(outcome) {
    const its = rows => rows.filter(row => row.outcome === outcome);
    const open = its(this.isOverruled ? [] : this.untaught.rows);
    const inTable = this.facts.rows ? its(this.facts.rows) : [this.facts.outcomes[outcome]];
    const rows = (open.length ? open : inTable).map(row => new Map(row.details));
    const names = distinct(rows.flatMap(row => [...row.keys()]));
    return names.map(name => [name, distinct(rows.map(row => row.get(name) ?? ""))]);
  }
}
