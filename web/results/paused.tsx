// Why a sweep has stopped short, and where that is a limit on CPU time, the way to go on.
import { useState } from "preact/hooks";
import { get, post, send } from "../api/client";
import type { Sweep, User } from "../api/types";
import { useLoad } from "../api/use-load";
import { inPageWords } from "../text/messages";
import { chosen } from "../text/numbers";
import { readQuantity, Unreadable } from "../text/read/number";
import { Action } from "../ui/action";
import { Notice } from "../ui/notice";

export const canRetry = ({ counts }: Sweep) => counts.failed + counts.cancelled > 0;

const hasUsedItsHours = ({ cpu_hours, cpu_hours_max }: Sweep) => cpu_hours >= (cpu_hours_max ?? Infinity);

/** It has jobs left that only more hours would let run. */
export const isOutOfHours = (sweep: Sweep) =>
  hasUsedItsHours(sweep) && (sweep.state === "paused" || (sweep.state === "done" && canRetry(sweep)));

/** The sweep's own limit, or else the one that the administrator has set for each of its owner's. */
function MoreHours({ sweep, isOwners }: { sweep: Sweep; isOwners: boolean }) {
  const [text, setText] = useState(`${Number((2 * sweep.cpu_hours).toPrecision(2))}`);
  const verb = sweep.state === "paused" ? "Resume" : "Retry";
  async function goOn() {
    const hours = readQuantity(text, { unit: "hours", min: sweep.cpu_hours }).value;
    if (hours <= sweep.cpu_hours)
      throw new Unreadable(`Type more than the ${chosen(sweep.cpu_hours)} CPU hours that it has used.`);
    if (isOwners) await send("PATCH", `/users/${sweep.owner}`, { sweep_cpu_hours_max: hours });
    // Beside its owner's limit, its own stays as it is unless that is used up too.
    if (!isOwners || hasUsedItsHours(await get<Sweep>(`/sweeps/${sweep.id}`)))
      await send("PATCH", `/sweeps/${sweep.id}`, { cpu_hours_max: hours });
    await post(`/sweeps/${sweep.id}/${verb.toLowerCase()}`);
  }
  return (
    <>
      Allow {isOwners ? "each" : "it"}
      <input
        class="short"
        aria-label="CPU hours"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      hours in all.
      <Action class="primary" act={goOn} subject={text}>
        {verb}
      </Action>
    </>
  );
}

function OutOfHours({ sweep, user }: { sweep: Sweep; user: User }) {
  const limit = sweep.cpu_hours_max!;
  const owner = useLoad((signal) => get<User>(`/users/${sweep.owner}`, signal), `${limit}`);
  if (!owner.value && !owner.error) return null;
  const isOwners = sweep.cpu_hours >= (owner.value?.sweep_cpu_hours_max ?? Infinity);
  const mayRaise = user.role === "admin" || (user.name === sweep.owner && !isOwners);
  return (
    <Notice kind="warning">
      <div class="row">
        <span>
          This sweep has reached {isOwners ? `the limit on each of ${sweep.owner}'s sweeps` : "its limit"},{" "}
          {chosen(limit)} CPU {limit === 1 ? "hour" : "hours"}.
          {!mayRaise && ` ${isOwners ? "The administrator" : "Its owner"} can allow more.`}
        </span>
        {mayRaise && <MoreHours sweep={sweep} isOwners={isOwners} />}
      </div>
    </Notice>
  );
}

export function Paused({ sweep, user }: { sweep: Sweep; user: User }) {
  if (isOutOfHours(sweep)) return <OutOfHours sweep={sweep} user={user} />;
  return <Notice kind="warning">{sweep.paused && inPageWords(sweep.paused)}</Notice>;
}
