// Repeats knowledge/written/rulebook.py. A set of rows is a BigInt, with the upper row lowest.
//
// A domain is what one answer may still be: its `atoms`, the rows that some of them leave alive
// (`accepting`), and those of these that others rule out (`pending`). A region maps attributes to
// domains.

const SEARCH_STEPS = 20000;

const bit = index => 1n << BigInt(index);
const inRuns = (runs, atom) => runs.some(([start, stop]) => start <= atom && atom < stop);
const pendingIn = region => [...region.values()].reduce((rows, each) => rows | each.pending, 0n);

/** The rows that need more than one of a region's answers. */
function pendingTwiceIn(region) {
  let once = 0n,
    twice = 0n;
  for (const { pending } of region.values()) {
    twice |= once & pending;
    once |= pending;
  }
  return twice;
}

function members(rows) {
  const digits = rows.toString(2),
    found = [];
  for (let at = digits.indexOf("1"); at >= 0; at = digits.indexOf("1", at + 1)) {
    found.push(digits.length - 1 - at);
  }
  return found.reverse();
}

function atomOf(attribute, answer) {
  return attribute.choices ? answer : attribute.cuts.filter(cut => cut <= answer).length;
}

/** The atoms that an answer other than "don't know" may be in. */
function atomsOf(attribute, answer) {
  const atoms = (answer.values ?? [answer]).map(value => atomOf(attribute, value)).sort(ascending);
  return answer.isRange ? range(atoms[0], atoms.at(-1) + 1) : atoms;
}

/** The ends of the two bands that a number lies between, if it does. */
const seamAt = ({ seams }, number) => seams?.find(([low, high]) => low < number && number < high);

class Rulebook {
  constructor(facts) {
    this.attributes = facts.attributes;
    this.rows = facts.rows;
    this.everyRow = bit(this.rows.length) - 1n;
    this.tied = this.rows.map(() => 0n);
    this.agreed = new Map();
    this.rows.forEach((row, index) => {
      this.tied[row.tie] |= bit(index);
      row.saying = JSON.stringify([row.outcome, [...row.details].sort()]);
      this.agreed.set(row.saying, (this.agreed.get(row.saying) ?? 0n) | bit(index));
    });

    // A row's bit is switched on where each run of its atoms begins, and off where it ends.
    const switches = new Map(
      facts.columns.map(([column]) => {
        const { choices, cuts } = facts.attributes[column];
        return [column, [this.everyRow, ...Array(choices?.length ?? cuts.length + 1).fill(0n)]];
      }),
    );
    this.rows.forEach((row, index) => {
      for (const [column, runs] of row.tests) {
        for (const atom of [0, ...runs.flat()]) switches.get(column)[atom] ^= bit(index);
      }
    });
    this.alive = new Map();
    this.everywhere = new Map();
    for (const [column, flips] of switches) {
      let rows = 0n;
      this.alive.set(
        column,
        flips.map(each => (rows ^= each)),
      );
      this.everywhere.set(column, this.domain(column, range(0, flips.length - 1)));
    }
  }

  /** No answer stays in a seam, so none can fall into a gap there. */
  domain(column, candidates) {
    const attribute = this.attributes[column];
    const atoms = candidates.filter(atom => !seamAt(attribute, attribute.cuts?.[atom - 1]));
    const alive = atoms.map(atom => this.alive.get(column)[atom]);
    const accepting = alive.reduce((some, each) => some | each, 0n);
    return { atoms, accepting, pending: accepting & ~alive.reduce((all, each) => all & each, -1n) };
  }

  /** Group the atoms that leave the same rows alive. */
  groups(column, atoms, rows) {
    const groups = new Map();
    for (const atom of atoms) {
      const accepting = this.alive.get(column)[atom] & rows,
        key = accepting.toString(32);
      if (!groups.has(key)) groups.set(key, { atoms: [], accepting, pending: 0n });
      groups.get(key).atoms.push(atom);
    }
    return [...groups.values()];
  }

  /** The rows that a row neither wins over nor loses to. It is one of them. */
  ties(index) {
    return this.tied[this.rows[index].tie];
  }

  /** The rows that have a row's outcome and its details. It is one of them. */
  agreeing(index) {
    return this.agreed.get(this.rows[index].saying);
  }

  /** The part of a region that a row covers. */
  inside(index, region) {
    const part = new Map(region);
    for (const [column, runs] of this.rows[index].tests.filter(([each]) => region.has(each))) {
      const atoms = region.get(column).atoms.filter(atom => inRuns(runs, atom));
      part.set(column, this.domain(column, atoms));
    }
    return part;
  }

  /** Whether some case in a region is covered by none of the rows. In doubt, it may be. */
  mayEscape(region, rows) {
    const stack = [
      [[...region.values()].reduce((left, each) => left & each.accepting, rows), region],
    ];
    for (let step = 0; step < SEARCH_STEPS; step++) {
      if (!stack.length) return false;
      const [alive, part] = stack.pop();
      if (!alive) return true;
      if (alive & ~pendingIn(part)) continue;
      const nearest = alive & ~pendingTwiceIn(part) || alive;
      const [column, { atoms }] = [...part].find(([, each]) => each.pending & nearest & -nearest);
      const groups = this.groups(column, atoms, alive).map(each => [
        members(each.accepting).length,
        each,
      ]);
      for (const [, group] of groups.sort((a, b) => b[0] - a[0])) {
        stack.push([group.accepting, new Map(part).set(column, group)]);
      }
    }
    return true;
  }
}
