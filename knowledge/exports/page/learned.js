// Repeats knowledge/learned/consultation.py and routing.py, for definite answers and "don't know".
//
// Attributes and outcomes are indexes. `answers` is a Map from an attribute to a number, to the
// index of a value, or to null for "don't know".

const LEAF = -1,
  MIXED = -1,
  UNDECIDED = 1,
  CONTESTED = 2,
  ROOT = { node: 0, weight: 1 };

const leadingOutcome = verdict => Math.floor(verdict / 3);
const decidedOutcome = verdict =>
  verdict === MIXED || verdict % 3 === UNDECIDED ? MIXED : leadingOutcome(verdict);
const gistOf = verdict => (verdict % 3 === CONTESTED ? verdict - CONTESTED : verdict);
const common = verdicts => (verdicts.every(each => each === verdicts[0]) ? verdicts[0] : MIXED);
const isDefinite = answer => typeof answer === "number";
const range = (start, stop) => Array.from({ length: stop - start }, (_, step) => start + step);
const childrenOf = ({ childStart }, node) => range(childStart[node], childStart[node + 1]);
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

    this.stops = this.follow(ROOT, { halts: true });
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

    // A tree before the stand-in, told all that is known, must be able to conclude the same.
    const mayAgree = nodes =>
      this.follow(ROOT, { nodes }).some(
        end => leadingOutcome(nodes.verdict[end.node]) === this.conclusion,
      );
    this.isDisputed = !this.earlierTrees.every(mayAgree);
    const gist = common(this.endings.map(each => gistOf(this.nodes.verdict[each.node])));
    this.decided = decidedOutcome(gist) !== MIXED && !this.isDisputed;
    this.details = this.decided ? facts.outcomes[this.conclusion].details : [];
    this.isEstimate = this.stops.some(stop => stop.inGap && stop.weight > 0);
    this.question = this.nextQuestion();
  }

  /** Set `nodes` to the tree in force. Only the answers on the way to it count. */
  takeCourse() {
    const onTheWay = new Map();
    this.nodes = this.facts.trees[0];
    this.earlierTrees = [];
    this.without = [];
    for (;;) {
      let node = 0;
      let attribute = this.nodes.attribute[node];
      while (isDefinite(this.answers.get(attribute))) {
        onTheWay.set(attribute, this.answers.get(attribute));
        node = this.branch(this.nodes, node, this.answers.get(attribute));
        attribute = this.nodes.attribute[node]; // undefined in a gap, which ends the course
      }
      const standIn = new Map(this.nodes.standIns).get(attribute);
      if (!this.answers.has(attribute) || standIn === undefined) return;
      this.needsNoStandIn = this.gist(this.nodes, onTheWay) !== MIXED;
      if (this.needsNoStandIn) return;
      this.earlierTrees.push(this.nodes);
      this.without.push(attribute);
      this.nodes = this.facts.trees[standIn];
    }
  }

  /** What every open way through a tree says, but for any runner-up, or MIXED. */
  gist(nodes, answers) {
    const endings = this.follow(ROOT, { nodes, answers });
    return common(endings.map(each => gistOf(nodes.verdict[each.node])));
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

  /** The stops below `start`. Unless it `halts` at an open question, that is "don't know" too. */
  follow(start, { nodes = this.nodes, answers = this.answers, halts = false } = {}) {
    const stops = [],
      stack = [[start.node, start.weight]];
    while (stack.length) {
      const [node, weight] = stack.pop();
      const answer = answers.get(nodes.attribute[node]);
      if (nodes.attribute[node] === LEAF) {
        stops.push({ node, weight });
      } else if (isDefinite(answer)) {
        const child = this.branch(nodes, node, answer);
        if (child === undefined) stops.push({ node, weight, inGap: true });
        else stack.push([child, weight]);
      } else if (halts && answer === undefined) {
        stops.push({ node, weight, isHalted: true });
      } else {
        const scale = weight / nodes.weight[node];
        for (const child of childrenOf(nodes, node).reverse()) {
          stack.push([child, scale * nodes.weight[child]]);
        }
        if (nodes.gap[node]) stops.push({ node, weight: 0, inGap: true });
      }
    }
    return stops;
  }

  /** The child that a definite answer leads to, or undefined if it falls in a gap. */
  branch(nodes, node, answer) {
    const { attribute, high, value, valueStart } = nodes,
      children = childrenOf(nodes, node);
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

  counts(node) {
    const { countStart, countOutcome, countCases } = this.nodes;
    return range(countStart[node], countStart[node + 1]).map(i => [countOutcome[i], countCases[i]]);
  }

  importance(outcome) {
    return this.facts.outcomes[outcome].importance;
  }
}
