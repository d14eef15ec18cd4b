// Repeats how knowledge/values reads one typed number that is in its column's own unit.

function readSpelling(text, decimal, thousands) {
  const whole = `(?:\\d+|[1-9]\\d{0,2}(?:[${thousands}]\\d\\d)*(?:[${thousands}]\\d{3})+)`;
  const form = `^[+-]?(?:${whole}(?:[${decimal}]\\d*)?|[${decimal}]\\d+)(?:e[+-]?\\d+)?$`;
  if (!new RegExp(form).test(text) || /,(e|$)/.test(text)) return null;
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
  const mayBeGrouped = digits.includes(",")
    ? !["£", "$"].includes(attribute.unit)
    : attribute.hasDecimalComma;
  if (mayBeGrouped && withPoint && withComma && withPoint !== withComma) {
    return [withPoint, withComma];
  }
  const number = withPoint ?? withComma;
  if (number === null) return [];
  const isBareShare = attribute.showsPercent && !text.includes("%");
  const numbers = isBareShare ? percentages(attribute, number) : [number];
  const seam = seamAt(attribute, numbers[0]);
  return numbers.length === 1 && seam ? seam : numbers;
}

/** A bare 0.6 may be 60%. The column's own range tells which, or else it is in doubt. */
function percentages({ span, holdsFractions }, number) {
  const scaled = Number((100 * number).toFixed(10)),
    [low, high] = span ?? [-Infinity, Infinity],
    isUsual = span && low <= number && number <= high;
  if (!number || Math.abs(number) > 2 || scaled < low / 2 || scaled > high * 2) return [number];
  if (holdsFractions && !isUsual) return [scaled];
  return !holdsFractions && (isUsual || Math.abs(number) >= 1) ? [number] : [number, scaled];
}

function isFarOut({ plausible: [low, high] = [] }, number) {
  return number < (low ?? -Infinity) || number > (high ?? Infinity);
}
