// The server words its messages for the command line and for files. These are the page's words for them.
import { capital, labelOf } from "./names";

export const REWORDINGS: [RegExp, string][] = [
  [/^(\S+) asked for that; .*/, "Paused by $1"],
  [/^it has used .* CPU hours.*/, "it paused at a limit on CPU hours"],
  [/^sweep \d+ cannot go on: /, "this sweep cannot go on: "],
  [/; give it more with `.*/, ""],
  [/; the administrator raises that with `.*/, ". Only the administrator can allow more"],
  [/: free some with `.*/, ". The administrator can raise it, or delete old sweeps"],
  [/; `mfmasim rerun \d+` runs it afresh.*/, ". Clone it to run it on this one"],
  [/, which `mfmasim delete`.*/, ""],
  [/can `mfmasim share` them/, "can share them"],
  [/, or from those that `mfmasim uploads` lists/, ""],
  [/, or let `mfmasim sweep` do so/, ""],
  [/^(.+) is outside (\S+?)\.\.(\S+)$/, "$1 is out of range. Type a value from $2 to $3"],
  [/^(.+) is not a power of two in (\S+?)\.\.(\S+)$/, "$1 will not do. Type a power of two from $2 to $3"],
  [/^must be a whole number in (\S+?)\.\.(\S+)$/, "Type a whole number from $1 to $2"],
  [/^(.+ is not a whole number)$/, "$1. Type one without a fraction"],
  [/^(".+" is not a number)$/, "$1. Type a number, or an expression such as 2 * chip.xcds"],
  [/^(.+ is there twice)$/, "$1. Type each value once"],
  [/^(\S+ is not available on \S+ \(\w+\).*)$/, "$1. Leave it out, or choose another GPU"],
  [/^no workload has this parameter: .*/, "no workload has this parameter. Remove the axis"],
  [/write numbers as 2000\.5/, "write numbers without commas, as 5300 or 0.5"],
  [/^max: is less than min$/, "The range ends before it starts. Type the lower value first"],
  [/^step: must be above 0$/, "Type a step above 0"],
  [/^a range by "factor" needs.*/, "Multiples need a start above 0 and a factor above 1"],
];

/** A message may also start with a name, whose letter case must stay. */
const PLAIN_START = /^(about|an?|at|every|expected|it|makes|must|no|only|the|there|this|unknown|you) /;

export function inPageWords(message: string): string {
  const text = REWORDINGS.reduce((sofar, [pattern, words]) => sofar.replace(pattern, words), message);
  return (PLAIN_START.test(text) ? capital(text) : text) + (/[.?]$/.test(text) ? "" : ".");
}

/** Of a key that takes only powers of two, which the server mentions only for a value that is in range. */
export const forPowersOfTwo = (words: string) => words.replace("Type a value from", "Type a power of two from");

/** A message about several axes names them by their keys. */
export const withAxisLabels = (message: string) => message.replace(/\S+(?= has )/g, labelOf);
