// Repeats knowledge/consulting/learned.py and routing.py, for definite answers and "don't know".
//
// Attributes and outcomes are indexes. `answers` is a Map from an attribute to a number, to the
// index of a value, or to null for "don't know".

const LEAF = -1,
  MIXED = -1,
  UNDECIDED = 1,
  ROOT = { node: 0, weight: 1 };

const leadingOutcome = verdict => Math.floor(verdict / 3);
const decidedOutcome = verdict =>
  verdict === MIXED || verdict % 3 === UNDECIDED ? MIXED : leadingOutcome(verdict);
const gistOf = verdict => 2 * leadingOutcome(verdict) + (verdict % 3 === UNDECIDED);
const common = verdicts => (verdicts.every(each => each === verdicts[0]) ? verdicts[0] : MIXED);
const isDefinite = answer => typeof answer === "number";
const range = (start, stop) => Array.from({ length: stop - start }, (_, step) => start + step);
const sum = numbers => numbers.reduce((total, each) => total + each, 0);
const add = (totals, key, amount) => totals.set(key, (totals.get(key) ?? 0) + amount);
const billionths = number => Math.round(number * 1e9);

/** The first of the items with the lowest score, or null if there are none. */
function lowest(items, score) {
  return items.reduce((best, each) => (score(each) < score(best) ? each : best), items[0] ?? null);
}

class LearnedConsultation {
  constructor(facts, answers) {
    this.facts = facts;
    this.answers = answers;
    this.rows = [];
    this.takeCourse();

    this.stops = this.follow(ROOT, answer => answer === undefined);
    for (const stop of this.stops) {
      stop.endings = stop.isHalted ? this.follow(stop) : [stop];
      stop.verdict = common(stop.endings.map(each => this.nodes.verdict[each.node]));
    }
    this.endings = this.stops.flatMap(stop => stop.endings);
    this.verdict = common(this.stops.map(stop => stop.verdict));

    const shares = this.mix(this.endings);
    const standing = outcome => billionths(shares.get(outcome) * this.importance(outcome));
    this.possible = [...shares.keys()].sort((a, b) => standing(b) - standing(a) || a - b);
    this.shares = new Map(this.possible.map(outcome => [outcome, shares.get(outcome)]));
    const [first, second] = this.possible.slice(0, 2).map(standing);
    this.isTie = first === second;
    this.conclusion = this.verdict === MIXED ? this.possible[0] : leadingOutcome(this.verdict);
    const decisions = this.endings.map(each => decidedOutcome(this.nodes.verdict[each.node]));
    this.decided = common(decisions) !== MIXED;
    this.details = this.decided ? facts.outcomes[this.conclusion].details : [];
    this.isEstimate = this.stops.some(stop => stop.inGap && stop.weight > 0);
    this.question = this.nextQuestion();
  }

  /** Set `nodes` to the tree in force, and `without` to what stand-ins took over for. */
  takeCourse() {
    this.nodes = this.facts.trees[0];
    this.without = [];
    for (;;) {
      const [stop] = this.follow(ROOT, () => true),
        attribute = this.nodes.attribute[stop.node];
      const standIn = new Map(this.nodes.standIns).get(attribute);
      if (!stop.isHalted || !this.answers.has(attribute) || standIn === undefined) return;
      const gists = this.follow(stop).map(each => gistOf(this.nodes.verdict[each.node]));
      this.needsNoStandIn = common(gists) !== MIXED;
      if (this.needsNoStandIn) return;
      this.nodes = this.facts.trees[standIn];
      this.without.push(attribute);
    }
  }

  /** The attribute that most of the weight waits for, unless no answer could matter. */
  nextQuestion() {
    const waiting = this.stops.filter(stop => stop.isHalted);
    if (this.needsNoStandIn || !waiting.length) return null;
    if (this.verdict !== MIXED || this.leaderIsSafe(waiting)) return null;
    const unsettled = new Map(),
      total = new Map();
    for (const { node, weight, verdict } of waiting) {
      add(unsettled, this.nodes.attribute[node], verdict === MIXED ? weight : 0);
      add(total, this.nodes.attribute[node], weight);
    }
    const most = weights => (a, b) => billionths(weights.get(b)) - billionths(weights.get(a));
    return [...total.keys()].sort(most(total)).sort(most(unsettled))[0];
  }

  /** Whether the leader stays ahead even if every open question goes to one rival. */
  leaderIsSafe(waiting) {
    const standings = this.mix(this.stops.filter(stop => !stop.isHalted));
    if (!standings.size) return false;
    const standing = outcome => standings.get(outcome) * this.importance(outcome);
    const leader = lowest([...standings.keys()], outcome => -standing(outcome));
    const secured = standing(leader);
    for (const stop of waiting.filter(each => decidedOutcome(each.verdict) !== leader)) {
      for (const [rival] of this.counts(stop.node)) add(standings, rival, stop.weight);
    }
    standings.delete(leader);
    return secured > 1e-8 && [...standings.keys()].every(each => secured > standing(each) + 1e-8);
  }

  /** The stops below `start`. With no definite answer, it `halts` or follows every branch. */
  follow(start, halts = () => false) {
    const { nodes } = this,
      stops = [],
      stack = [[start.node, start.weight]];
    while (stack.length) {
      const [node, weight] = stack.pop();
      const answer = this.answers.get(nodes.attribute[node]);
      if (nodes.attribute[node] === LEAF) {
        stops.push({ node, weight });
      } else if (isDefinite(answer)) {
        const child = this.branch(node, answer);
        if (child === undefined) stops.push({ node, weight, inGap: true });
        else stack.push([child, weight]);
      } else if (halts(answer)) {
        stops.push({ node, weight, isHalted: true });
      } else {
        const scale = weight / nodes.weight[node];
        for (const child of this.children(node).reverse()) {
          stack.push([child, scale * nodes.weight[child]]);
        }
        if (nodes.gap[node]) stops.push({ node, weight: 0, inGap: true });
      }
    }
    return stops;
  }

  /** The child that a definite answer leads to, or undefined if it falls in a gap. */
  branch(node, answer) {
    const { attribute, high, value, valueStart } = this.nodes,
      children = this.children(node);
    if (this.facts.attributes[attribute[node]].choices) {
      return children.find(each =>
        value.slice(valueStart[each], valueStart[each + 1]).includes(answer),
      );
    }
    const last = children.pop();
    return children.find(child => answer < high[child]) ?? last;
  }

  /** Each outcome's part of the stops' weight. */
  mix(stops) {
    const shares = new Map();
    for (const { node, weight } of stops.filter(stop => stop.weight > 0)) {
      const scale = weight / this.nodes.weight[node];
      for (const [outcome, cases] of this.counts(node)) add(shares, outcome, cases * scale);
    }
    return shares;
  }

  /** The cases that have these very answers, or null unless the answers lead one way to some. */
  get cases() {
    if (this.stops.length > 1 || this.isEstimate || !this.nodes.hasEvidence) return null;
    const cases = new Map();
    for (const { node } of this.endings.filter(stop => !stop.inGap || stop.weight > 0)) {
      for (const [outcome, count] of this.counts(node)) add(cases, outcome, count);
    }
    return cases;
  }

  children(node) {
    return range(this.nodes.childStart[node], this.nodes.childStart[node + 1]);
  }

  counts(node) {
    const { countStart, countOutcome, countCases } = this.nodes;
    return range(countStart[node], countStart[node + 1]).map(i => [countOutcome[i], countCases[i]]);
  }

  importance(outcome) {
    return this.facts.outcomes[outcome].importance;
  }
}
