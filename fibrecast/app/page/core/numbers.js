// Number parsing and formatting.

const NUMBER = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i;
const SPACED_THOUSANDS = /^[1-9]\d{0,2}([\s'’]\d{3})+([.,]\d*)?$/;
const AMBIGUOUS = /^[1-9]\d{0,2}[.,]\d{3}$/;
export const MISSING = "–";

/** Returns {value} or {error}. "1,225" is ambiguous, and rejected, if 1225 <= `maximum`. */
export function parseNumber(text, maximum) {
  const digits = SPACED_THOUSANDS.test(text) ? text.replace(/[\s'’]/g, "") : text.replace("−", "-");
  const value = Number(digits.replace(",", "."));
  if (!NUMBER.test(digits) || !Number.isFinite(value)) {
    return { error: "write a number, with no unit and no thousands separator" };
  }
  const thousands = digits.replace(/[.,]/, "");
  if (AMBIGUOUS.test(digits) && Number(thousands) <= maximum) {
    return {
      error: `${text} is ambiguous. Write ${thousands}, or ${text}0 for the decimal`,
    };
  }
  return { value };
}

/** Returns `value` as text whose decimal point cannot be read as a thousands separator. */
export const serialiseNumber = (value) => (AMBIGUOUS.test(value) ? `${value}0` : String(value));

export const formatFixed = (value, decimals) => (value == null ? MISSING : value.toFixed(decimals));

/** Three significant figures, but never an exponent or a rounded whole number. */
export function formatSignificant(value) {
  if (value == null) return MISSING;
  return Math.abs(value) >= 99.95 || value === 0 ? value.toFixed(0) : value.toPrecision(3);
}

/** Up to four significant figures, without trailing zeros: for inputs and constants. */
export const formatCompact = (value) =>
  value == null ? MISSING : String(Number(value.toPrecision(4)));

const getMpaDecimals = (strength) => (strength < 10 ? 2 : 1);

export const formatMpa = (value) => formatFixed(value, getMpaDecimals(value));

/** Rounded down, so that 3.996 never shows as the 4.00 that it misses. */
export function formatRoundedDown(value) {
  const scale = 10 ** getMpaDecimals(value);
  return formatMpa(value == null ? null : Math.floor(value * scale + 1e-7) / scale);
}

export const formatStrainPct = (strain) => formatFixed(strain == null ? null : 100 * strain, 2);

export function formatProbability(probability) {
  if (probability == null) return MISSING;
  return probability > 0.99 ? "over 99%" : `${Math.floor(100 * probability + 1e-7)}%`;
}

export const formatConfidence = ({ confidence }) => `${formatCompact(100 * confidence)}%`;

export const formatSigned = (value, decimals) =>
  `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(decimals)}`;

export const formatInterval = (estimate, format) =>
  `${format(estimate.lower)} to ${format(estimate.upper)}`;

export const formatCount = (count, singular, plural = `${singular}s`) =>
  `${count.toLocaleString("en-GB").replaceAll(",", "\u202f")} ${count === 1 ? singular : plural}`;
