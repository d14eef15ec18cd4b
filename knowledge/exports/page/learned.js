// Repeats knowledge/learned/consultation.py and routing.py, for definite answers and "don't know".
//
// Attributes are indexes, and outcomes are names. `answers` is a Map from an attribute to a number,
// to the index of a value, or to null for "don't know". What another table has not yet worked out
// for sure is `{ values, isRange }`.

const LEAF = -1,
  UNDECIDED = 1,
  ROOT = { node: 0, weight: 1 };

const isDefinite = answer => typeof answer === "number";
const range = (start, stop) => Array.from({ length: stop - start }, (_, step) => start + step);
const childrenOf = ({ childStart }, node) => range(childStart[node], childStart[node + 1]);
const countsOf = ({ countStart, countOutcome, countCases }, node) =>
  range(countStart[node], countStart[node + 1]).map(i => [countOutcome[i], countCases[i]]);
const sum = numbers => numbers.reduce((total, each) => total + each, 0);
const add = (totals, key, amount) => totals.set(key, (totals.get(key) ?? 0) + amount);
const ascending = (a, b) => a - b;
const billionths = number => Math.round(number * 1e9);

/** The first of the items with the lowest score, or null if there are none. */
function lowest(items, score) {
  return items.reduce((best, each) => (score(each) < score(best) ? each : best), items[0] ?? null);
}

/** Whether the nodes of some places are all alike in one respect. */
const agree = (places, respect) =>
  places.every(({ node }) => respect(node) === respect(places[0].node));

const samePrediction = ({ conclusion, doubt }, places) =>
  agree(places, node => conclusion[node]) && agree(places, node => doubt[node]);

/** As `samePrediction`, but a runner-up makes no difference. */
const sameDecision = ({ conclusion, doubt }, places) =>
  agree(places, node => conclusion[node]) && agree(places, node => doubt[node] === UNDECIDED);

class LearnedConsultation {
  constructor(facts, answers) {
    this.facts = facts;
    this.answers = answers;
    this.rows = [];
    this.chooseTree();

    this.places = this.follow(ROOT, { waits: true });
    for (const place of this.places) place.endings = place.isWaiting ? this.follow(place) : [place];
    this.endings = this.places.flatMap(place => place.endings);

    const earlier = this.earlierTrees.map(nodes => [nodes, this.follow(ROOT, { nodes })]);
    const shares = this.mix([...earlier, [this.nodes, this.endings]]);
    const standing = outcome => billionths(shares.get(outcome) * this.importance(outcome));
    this.possible = facts.names.filter(outcome => shares.has(outcome));
    this.possible.sort((a, b) => standing(b) - standing(a));
    this.shares = new Map(this.possible.map(outcome => [outcome, shares.get(outcome)]));
    const [first, second] = this.possible.slice(0, 2).map(standing);
    this.isTie = first === second;
    const isAgreed = sameDecision(this.nodes, this.endings),
      { node } = this.endings[0];
    const own = isAgreed ? facts.names[this.nodes.conclusion[node]] : null;
    this.conclusion = isAgreed && !earlier.length ? own : this.possible[0];
    const leads = own === this.conclusion;

    // A tree before the stand-in, told all that is known, must be able to conclude the same.
    const mayAgree = ([nodes, ends]) =>
      ends.some(end => facts.names[nodes.conclusion[end.node]] === own);
    this.isDisputed = leads && !earlier.every(mayAgree);
    this.decided = leads && this.nodes.doubt[node] !== UNDECIDED && !this.isDisputed;
    this.isEstimate = this.places.some(place => place.isEstimate && place.weight > 0);
    this.question = this.nextQuestion();
  }

  /** Set `nodes` to the tree in force. Only the answers on the way to it count. */
  chooseTree() {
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
        attribute = this.nodes.attribute[node]; // undefined if the answer had no branch
      }
      const standIn = new Map(this.nodes.standIns).get(attribute);
      if (!this.answers.has(attribute) || standIn === undefined) return;
      this.needsNoStandIn = sameDecision(this.nodes, this.follow(ROOT, { answers: onTheWay }));
      if (this.needsNoStandIn) return;
      this.earlierTrees.push(this.nodes);
      this.without.push(attribute);
      this.nodes = this.facts.trees[standIn];
    }
  }

  /** The unanswered attribute that most cases reach. See `question` in consultation.py. */
  nextQuestion() {
    if (this.needsNoStandIn) return null;
    const mattering = new Map(),
      total = new Map();
    for (const { node, weight, endings } of this.places.filter(place => place.isWaiting)) {
      const matters = !samePrediction(this.nodes, endings);
      if (!matters && this.places.length === 1) return null;
      add(mattering, this.nodes.attribute[node], matters ? weight : 0);
      add(total, this.nodes.attribute[node], weight);
    }
    const most = weights => (a, b) => billionths(weights.get(b)) - billionths(weights.get(a));
    return [...total.keys()].sort(most(total)).sort(most(mattering))[0] ?? null;
  }

  /** The places below `start`. Unless it `waits` at an open question, that is "don't know" too. */
  follow(start, { nodes = this.nodes, answers = this.answers, waits = false } = {}) {
    const places = [],
      stack = [[start.node, start.weight]];
    while (stack.length) {
      const [node, weight] = stack.pop();
      const answer = answers.get(nodes.attribute[node]);
      if (nodes.attribute[node] === LEAF) {
        places.push({ node, weight });
      } else if (isDefinite(answer)) {
        const child = this.branch(nodes, node, answer);
        if (child === undefined) places.push({ node, weight, isEstimate: true });
        else stack.push([child, weight]);
      } else if (waits && answer === undefined) {
        places.push({ node, weight, isWaiting: true });
      } else {
        const scale = weight / nodes.weight[node];
        for (const child of childrenOf(nodes, node).reverse()) {
          stack.push([child, scale * nodes.weight[child]]);
        }
        if (nodes.lacksBranch[node]) places.push({ node, weight: 0, isEstimate: true });
      }
    }
    return places;
  }

  /** The child that a definite answer leads to, or undefined if it has no branch. */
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

  /** Each outcome's part of the places' weight. Every tree counts the same. */
  mix(placesByTree) {
    const shares = new Map();
    for (const [nodes, places] of placesByTree) {
      for (const { node, weight } of places.filter(place => place.weight > 0)) {
        const scale = weight / nodes.weight[node] / placesByTree.length;
        for (const [outcome, cases] of nodes.expected[node]) {
          add(shares, this.facts.names[outcome], cases * scale);
        }
      }
    }
    return shares;
  }

  /** The cases that have these very answers, or null unless all are known and lead to some. */
  get cases() {
    const hasUnknown = [...this.answers.values()].includes(null);
    if (hasUnknown || this.isEstimate || !this.nodes.hasEvidence) return null;
    const cases = new Map();
    for (const { node } of this.endings.filter(place => !place.isEstimate || place.weight > 0)) {
      for (const [outcome, count] of countsOf(this.nodes, node)) {
        add(cases, this.facts.names[outcome], count);
      }
    }
    return cases;
  }

  importance(outcome) {
    return this.facts.outcomes.get(outcome).importance;
  }
}
