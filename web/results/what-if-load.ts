// Asks for predictions as a slider moves. One request is under way at a time, and the next is for wherever the slider is
// by then. So no reply can overtake another, and a drag cannot pile up work on the server.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf, post } from "../api/client";
import { epoch } from "../api/feed";
import type { Prediction, Settings } from "../api/types";
import { useStore } from "../shell/store";

interface Answer {
  /** The design that it is of, as JSON. */
  design?: string;
  prediction?: Prediction;
  error?: string;
}

async function ask(sweep: number, set: Settings): Promise<Answer> {
  const design = JSON.stringify(set);
  try {
    return { design, prediction: await post<Prediction>(`/sweeps/${sweep}/predict`, { set, explain: true }) };
  } catch (error) {
    return { design, error: messageOf(error) };
  }
}

/** The latest answer, and whether it is still of an earlier design. It asks again when one of `versions` changes. */
export function usePrediction(sweep: number, set: Settings, ...versions: unknown[]) {
  const [answer, setAnswer] = useState<Answer>({});
  const line = useRef<{ next?: Settings; isBusy?: boolean }>({}).current;
  const design = JSON.stringify(set);
  async function work() {
    line.isBusy = true;
    for (let wanted = line.next; wanted; wanted = line.next) {
      line.next = undefined;
      setAnswer(await ask(sweep, wanted));
    }
    line.isBusy = false;
  }
  useLayoutEffect(() => {
    line.next = set;
    if (!line.isBusy) void work();
  }, [design, useStore(epoch), ...versions]);
  return { ...answer, isStale: answer.design !== design };
}
