// The address of a design's page. A job of no sweep keeps there the sweep that it came from.
import type { Origin } from "./load";

export function originIn(query: URLSearchParams): Origin | undefined {
  const [sweep, workload] = [query.get("sweep"), query.get("workload")];
  return sweep && workload ? { sweep, workload } : undefined;
}

/** From one design's page to another's, or to a pair's. */
export function designLink(job: number, against?: number) {
  const origin = location.pathname.startsWith("/jobs/") && originIn(new URLSearchParams(location.search));
  const query = new URLSearchParams({ ...(against && { against: `${against}` }), ...origin }).toString();
  return `/jobs/${job}${query && `?${query}`}`;
}
