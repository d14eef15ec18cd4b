// Repeats how knowledge/numerals.py and knowledge/answering/answers.py read one typed number.

function readSpelling(text, decimal, thousands) {
  const whole = `(?:\\d+|[1-9]\\d{0,2}(?:[${thousands}]\\d\\d)*(?:[${thousands}]\\d{3})+)`;
  const form = `^[+-]?(?:${whole}(?:[${decimal}]\\d*)?|[${decimal}]\\d+)(?:e[+-]?\\d+)?$`;
  if (!new RegExp(form).test(text)) return null;
  const number = Number(text.replace(new RegExp(`[${thousands}]`, "g"), "").replace(",", "."));
  return Number.isFinite(number) ? number : null;
}

/** Unicode keeps every script's digits in runs of ten, from zero up. */
function asciiDigit(digit) {
  let first = digit.codePointAt(0);
  while (/\p{Nd}/u.test(String.fromCodePoint(first - 1))) first--;
  return (digit.codePointAt(0) - first) % 10;
}

function fold(text) {
  const plain = text.normalize("NFKC").replace(/[\u200b\u2060\ufeff\u00ad]/g, "");
  return plain.replace(/[‘’]/g, "'").replace(/\s+/g, " ").trim().toLowerCase();
}

function withoutUnit(attribute, text) {
  const unit = fold(attribute.unit);
  let digits = fold(text);
  if (digits.endsWith(unit)) digits = digits.slice(0, digits.length - unit.length);
  if (digits.startsWith(unit)) digits = digits.slice(unit.length);
  return digits.trim();
}

/** The numbers that a text may mean: none, one, or two that the person must choose between. */
function meanings(attribute, text) {
  const digits = withoutUnit(attribute, text)
    .replace(/−/g, "-")
    .replace(/\p{Nd}/gu, asciiDigit);
  const withPoint = readSpelling(digits, ".", ", '"),
    withComma = readSpelling(digits, ",", ". '");
  if (digits.includes(",") && withPoint && withComma && withPoint !== withComma) {
    return [withPoint, withComma];
  }
  const number = withPoint ?? withComma;
  if (number === null) return [];
  return attribute.isFraction && !text.includes("%") ? percentages(attribute, number) : [number];
}

/** A bare 0.6 may be 60%, as the workbook holds it. The cases' own range tells which. */
function percentages({ span: [low, high] }, number) {
  const scaled = Number((100 * number).toFixed(10)),
    isUsual = each => low <= each && each <= high;
  if (!number || scaled < low / 2 || scaled > high * 2) return [number];
  return isUsual(number) || !(Math.abs(number) <= 1 || isUsual(scaled))
    ? [number, scaled]
    : [scaled];
}

function isFarOut({ plausible: [low, high] = [] }, number) {
  return number < (low ?? -Infinity) || number > (high ?? Infinity);
}
