// Keeps views up to date with the server, through lost connections.
import { useEffect, useState } from "preact/hooks";
import { ApiError, get, type Page, type Row, type Sweep, type SweepSummary } from "./api";

export interface Live<Data> {
  data?: Data;
  error?: Error;
}

/** Fetches once, publishes what it got, and says whether to go again. */
type Poll<Data> = (publish: (data: Data) => void, signal: AbortSignal) => Promise<boolean>;

const REST_MS = 2000;
const rest = () => new Promise((resolve) => setTimeout(resolve, REST_MS));

function useLive<Data>(start: () => Poll<Data>, key: unknown): Live<Data> {
  const [live, setLive] = useState<Live<Data>>({});
  useEffect(() => {
    const stop = new AbortController();
    const poll = start();
    void (async () => {
      for (let again = true; again && !stop.signal.aborted;) {
        try {
          again = await poll((data) => setLive({ data }), stop.signal);
        } catch (error) {
          if (stop.signal.aborted) return;
          setLive((old) => ({ ...old, error: error as Error }));
          again = !(error instanceof ApiError && error.status < 500);
          await rest();
        }
      }
    })();
    return () => stop.abort();
  }, [key]);
  return live;
}

export function useSweeps(limit: number): Live<Page<SweepSummary>> {
  return useLive(
    () => async (publish, signal) => {
      publish(await get(`/sweeps?limit=${limit}`, signal));
      await rest();
      return true;
    },
    limit,
  );
}

/** Rows come in the order in which they finished, so each poll fetches only the new ones. */
export function useSweep(id: string): Live<{ sweep: Sweep; rows: Row[] }> {
  return useLive(() => {
    let rows: Row[] = [];
    let wait = 0;
    return async (publish, signal) => {
      const sweep = await get<Sweep>(`/sweeps/${id}?wait=${wait}`, signal);
      wait = 1;
      while (rows.length < sweep.counts.done + sweep.counts.failed) {
        const last = rows.at(-1);
        const query = `sort=finished&limit=10000${last ? `&cursor=${last.job}` : ""}`;
        const page = await get<Page<Row>>(`/sweeps/${id}/results?${query}`, signal);
        rows = rows.concat(page.items);
        if (page.next === null) break;
        publish({ sweep, rows });
      }
      publish({ sweep, rows });
      return sweep.state !== "done";
    };
  }, id);
}
