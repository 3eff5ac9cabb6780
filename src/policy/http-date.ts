// `Date.parse` is no use here: it reads "120" as a year and an asctime date as local time.

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

const DAY = String.raw`(?<day>\d{1,2})`;
const MONTH = `(?<month>${MONTHS.join("|")})`;
const YEAR = String.raw`(?<year>\d{4})`;
const TIME = String.raw`(?<hour>[01]\d|2[0-3]):(?<minute>[0-5]\d):(?<second>[0-5]\d|60)`;
const ZONE = String.raw`(?:GMT|UTC|\+0000)`;

/** IMF-fixdate, RFC 850 and asctime: the three forms of RFC 9110, section 5.6.7. */
const GRAMMARS = [
  `[a-z]{3}, ${DAY} ${MONTH} ${YEAR} ${TIME} ${ZONE}`,
  String.raw`[a-z]{6,9}, ${DAY}-${MONTH}-(?<year>\d{2}) ${TIME} ${ZONE}`,
  `[a-z]{3} ${MONTH} {1,2}${DAY} ${TIME} ${YEAR}`,
].map((grammar) => new RegExp(`^${grammar}$`, "i"));

/** The time that an HTTP-date names, or null if the text is not one. */
export function parseHttpDate(text: string, now: number): number | null {
  const fields = GRAMMARS.map((grammar) => grammar.exec(text)?.groups).find(Boolean);
  if (!fields?.year || !fields.month) return null;

  const year =
    fields.year.length === 2 ? expandYear(Number(fields.year), now) : Number(fields.year);
  const day = Number(fields.day);
  const midnight = new Date(Date.UTC(year, MONTHS.indexOf(fields.month.toLowerCase()), day));
  if (midnight.getUTCDate() !== day) return null;

  const seconds = Number(fields.hour) * 3600 + Number(fields.minute) * 60 + Number(fields.second);
  return midnight.getTime() + seconds * 1000;
}

/** The latest year with these last two digits that is at most 50 years ahead. */
function expandYear(twoDigits: number, now: number): number {
  const latest = new Date(now).getUTCFullYear() + 50;
  return latest - ((latest - twoDigits) % 100);
}
