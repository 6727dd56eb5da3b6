// Why designs failed, the commonest reason first.
import { groups, range, sort, sum } from "d3-array";
import { useMemo } from "preact/hooks";
import { count, plural } from "../text/numbers";
import type { Study } from "./study";

const REASONS_SHOWN = 8;

export function Failures({ study }: { study: Study }) {
  const failed = useMemo(() => range(study.anyFailed ? study.length : 0).filter(study.hasFailed), [study]);
  const reasons = useMemo(
    () => sort(groups(failed.filter(study.reason), study.reason), ([, rows]) => -rows.length),
    [failed],
  );
  const explained = sum(reasons, ([, rows]) => rows.length);
  if (!failed.length) return null;
  return (
    <details class="notice error" open={failed.length === study.length}>
      <summary>
        {plural(failed.length, "design")} failed
        {explained < failed.length && `. Of the first ${count(explained)}`}
        {reasons.length === 1 ? `: ${reasons[0]![0]}` : `, for ${reasons.length} reasons`}
      </summary>
      <ul>
        {reasons.slice(0, REASONS_SHOWN).map(([reason, rows]) => (
          <li>
            <a href={`/jobs/${study.job(rows[0]!)}`}>{plural(rows.length, "design")}</a>: {reason}
          </li>
        ))}
        {reasons.length > REASONS_SHOWN && <li>The table has the other reasons.</li>}
      </ul>
    </details>
  );
}
