// What people see of outcomes and details, as in knowledge/model/tree.py.

/** The one outcome, or each in a list of all that apply. A total stands for itself. */
function outcomesIn(conclusion, { outcomes } = FACTS) {
  const names = outcomes.has(conclusion) ? [conclusion] : conclusion.split(JOINT);
  return names.map(name => outcomes.get(name) ?? { name });
}

function labelOf(conclusion, facts = FACTS) {
  const labels = outcomesIn(conclusion, facts).map(each => each.label || each.name);
  return labels.join(JOINT);
}

/** Under the policy `all`, a text may join several. */
function labelDetail([column, texts]) {
  const [heading, pairs] = FACTS.headings.get(column) ?? [column, []];
  const labels = new Map(pairs);
  const one = text => labels.get(text) ?? text;
  const label = text => labels.get(text) ?? text.split(JOINT).map(one).join(JOINT);
  return [heading, distinct(texts.map(label))];
}

function urgentBadge(conclusion) {
  const isUrgent = outcomesIn(conclusion).some(each => each.isUrgent);
  return isUrgent && element("strong.urgent", say("urgent"));
}

/** By the time of a result, the notice at the top may have scrolled out of sight. */
const noticeAgain = () => document.querySelector("header .caution")?.cloneNode(true);
