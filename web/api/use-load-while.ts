// Loading for a page that shows jobs: again whenever the queue changes, for as long as one of them is under way.
import { useEffect, useState } from "preact/hooks";
import { useStore } from "../shell/store";
import { queue } from "./feed";
import { useLoad } from "./use-load";

export function useLoadWhile<Value>(
  load: (signal: AbortSignal) => Promise<Value>,
  isUnderWay: (value: Value) => boolean,
  subject: string,
  version = 0,
) {
  // Becoming true loads again too, since the queue's last change may have come during the first load.
  const [waiting, setWaiting] = useState(false);
  const activity = JSON.stringify(useStore(queue));
  const loaded = useLoad(load, subject, `${version} ${waiting && activity}`);
  useEffect(() => setWaiting(loaded.value !== undefined && isUnderWay(loaded.value)), [loaded.value]);
  return loaded;
}
