"""The page's links for random rules and keys, followed in Chromium and held against the rows."""

import re
from pathlib import Path

import pytest
from written import POLICIES, Scan, every_case, random_table

from knowledge import export

# Reads the links as a person would, and follows the only one that describes the answer.
# Returns the last heading, and the text under it.
FOLLOW_LINKS = r"""
const ends = [
  [/^under (\S+)$/, (x, a) => x < a],
  [/^(\S+) or less$/, (x, a) => x <= a],
  [/^over (\S+)$/, (x, a) => x > a],
  [/^(\S+) or more$/, (x, a) => x >= a],
  [/^([\d.]+)$/, (x, a) => x == a],
  [/^(over )?([\d.]+) to (under )?([\d.]+)$/,
    (x, over, a, under, b) => (over ? x > a : x >= a) && (under ? x < b : x <= b)],
];
const within = (text, x) => ends.some(([form, holds]) => {
  const parts = text.match(form);
  return parts && holds(x, ...parts.slice(1));
});
const describes = (text, x) => typeof x == 'number'
  ? text.replaceAll(' mm', '').split(', or ').some(part => within(part, x))
  : text.toLowerCase().split(/, | or /).includes(x);
return arguments[0].map(answers => {
  const asked = [];
  for (let address = document.querySelector('#plain > nav a').hash; ; ) {
    const section = document.getElementById(address.slice(1));
    const heading = section.querySelector('h2').textContent, name = arguments[1][heading];
    if (!(name in answers)) {
      return [heading, [...section.querySelectorAll('p')].map(p => p.textContent).join(' ')];
    }
    if (asked.includes(name)) return [`${name} is asked twice`, ''];
    asked.push(name);
    const x = answers[name];
    const links = [...section.querySelectorAll('a')].filter(a => describes(a.textContent, x));
    if (links.length != 1) return [`${links.length} links for ${name} = ${x}`, ''];
    address = links[0].hash;
  }
});
"""


def endings(browser, tree, cases):
    export(tree, "page.html")
    browser.open(Path("page.html"), scripts=False)
    return browser.run(FOLLOW_LINKS, cases, {each.prompt: each.name for each in tree.attributes})


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("policy", POLICIES)
def test_the_page_ends_at_the_rule_that_a_scan_finds(browser, policy, seed):
    rows, tree = random_table(seed, "rules", policy, is_tangled=seed % 2)
    cases = list(every_case(tree))
    scan = Scan(rows, cases, policy)
    for case, (heading, text) in zip(cases, endings(browser, tree, cases), strict=True):
        outcome, heard = scan.outcome(case), [str(row.number) for row in scan.heard(case)]
        assert heading == (f"Conclusion: {outcome}" if outcome else "Undecided"), case
        assert ("No rule covers this." in text) == (not heard), case
        if cited := re.search(r"Row (\d+)", text):
            assert cited[1] in heard, case
        if heard and not outcome:
            assert "more than one result" in text, case


@pytest.mark.parametrize("seed", range(6))
def test_the_page_for_a_key_names_every_row_that_fits(browser, seed):
    rows, tree = random_table(seed, "key")
    cases = [case for case in every_case(tree) if any(row.fits(case) for row in rows)]
    assert {row.outcome for row in rows for case in cases if row.fits(case)} == set(tree.concluded)
    for case, (heading, text) in zip(cases, endings(browser, tree, cases), strict=True):
        fitting = {row.outcome for row in rows if row.fits(case)}
        assert set(re.findall(r"Species \w", f"{heading} {text}")) == fitting, case
        assert heading.startswith("Conclusion: ") == (len(fitting) == 1), case
