// Repeats how knowledge/values reads one typed number, and writes numbers in the page's language.

// Intl refuses a tag whose later parts are not well formed, so only the first parts are used.
const LOCALE = document.documentElement.lang.match(/^[a-z]{2,3}(-[a-z]{4}\b)?(-[a-z]{2}\b)?/i);
const NUMERALS = new Intl.NumberFormat([LOCALE?.[0] ?? "en", "en"]),
  DECIMAL_MARK = NUMERALS.formatToParts(0.5).find(part => part.type === "decimal").value,
  MINUS = NUMERALS.format(-1).replace(/\p{Nd}/u, "");

/** Respell the numbers in a text, so that 38.5 is 38,5 on a German page. */
function localised(text) {
  return `${text}`
    .replace(/(^|[\s\u2068])-(?=\d)/g, `$1${MINUS}`)
    .replace(/(\d)\.(?=\d)/g, `$1${DECIMAL_MARK}`)
    .replace(/\d/g, digit => NUMERALS.format(digit));
}

/** A minus sign stands before a currency's sign, as in -£5. */
function affixed([before, after], numeral) {
  return `${numeral}`.replace(/^\P{Nd}*?(?=[.,]?\p{Nd})/u, sign => sign + before) + after;
}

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
  const plain = text.normalize("NFKC").replace(/[\u200b\u2060\ufeff\u00ad\u200e\u200f\u061c]/g, "");
  return plain.replace(/[‘’]/g, "'").replace(/\s+/g, " ").trim().toLowerCase();
}

/** `units` has only those of the question's own quantity. */
function unitNamed(units, text) {
  const word = text.replace("°", "").replace(/^[ .]+|[ .]+$/g, "");
  if (word.includes("/")) {
    const [top, bottom] = word.split(/\/(.*)/, 2).map(part => unitNamed(units, part));
    return top && bottom && [`${top[0]}/${bottom[0]}`, top[1] / bottom[1], 0];
  }
  return units.get(word) ?? (word.length > 2 ? units.get(word.replace(/s$/, "")) : undefined);
}

/** Its quantity, size and offset. One that is not known converts only to itself. */
function unitOf({ units }, word) {
  return unitNamed(new Map(units), word) ?? [word.replace(/(..)s$/, "$1"), 1, 0];
}

/** Null if the units are of different quantities. */
function converted(attribute, number, unit) {
  const [quantity, size, offset] = unitOf(attribute, unit),
    [ownQuantity, ownSize, ownOffset] = unitOf(attribute, fold(attribute.unit));
  if (quantity !== ownQuantity) return null;
  if (size === ownSize && offset === ownOffset) return number;
  const exact = ((number + offset) * size) / ownSize - ownOffset,
    rounded = figures => Number(exact.toPrecision(figures));
  return rounded(rounded(12) === rounded(10) ? 12 : 6);
}

/** Split "6 months" into its numeral and its unit, which is empty if it is the question's own. */
function split(attribute, text) {
  const own = fold(attribute.unit);
  let rest = fold(text).replace(/ old$/, "").replace(/^([-−])(\p{Sc})/u, "$2$1");
  if (rest.startsWith(own)) rest = rest.slice(own.length).trim();
  // The question's own unit may hold digits, as m2 does.
  const bare = rest.endsWith(own) ? rest.slice(0, rest.length - own.length).trim() : rest;
  if (/\p{Nd}\.?$/u.test(bare)) return { numeral: bare, unit: "" };
  const [, numeral, unit] = rest.match(/^(.*\p{Nd}\.?|) ?(.*)$/u);
  return { numeral, unit };
}

/** The numbers that a numeral may mean. Only the Arabic point can never group thousands. */
function readings(attribute, numeral) {
  const digits = numeral
    .replace(/−/g, "-")
    .replace(/\u066c/g, "'")
    .replace(/\u060c/g, ",")
    .replace(/\p{Nd}/gu, asciiDigit);
  const withPoint = readSpelling(digits.replace("\u066b", "."), ".", ", '"),
    withComma = readSpelling(digits, ",", ". '");
  const mayBeGrouped = digits.includes(",")
    ? !["£", "$"].includes(attribute.unit)
    : attribute.hasDecimalComma || DECIMAL_MARK === ",";
  if (mayBeGrouped && withPoint && withComma && withPoint !== withComma) {
    return [withPoint, withComma];
  }
  return [withPoint ?? withComma].filter(number => number !== null);
}

/** The numbers that a text may mean: none, one, or two that the person must choose between. */
function meanings(attribute, text) {
  const { numeral, unit } = split(attribute, text);
  let numbers = readings(attribute, numeral);
  if (unit) {
    numbers = numbers.map(each => converted(attribute, each, unit)).filter(Number.isFinite);
  } else if (numbers.length === 1 && attribute.showsPercent && !text.includes("%")) {
    numbers = percentages(attribute, numbers[0]);
  }
  return (numbers.length === 1 && seamAt(attribute, numbers[0])) || numbers;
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

function isOutside([low, high], number) {
  return number < (low ?? -Infinity) || number > (high ?? Infinity);
}
