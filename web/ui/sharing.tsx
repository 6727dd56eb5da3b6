// Whether other users may read and run an upload. Only its owner and the administrator are shown this.
import { useState } from "preact/hooks";
import { getAll, send } from "../api/client";
import type { Upload } from "../api/types";
import { useLoad } from "../api/use-load";
import { Action } from "./action";

export const isUpload = (workload: string) => workload.startsWith("sha256:");

export function Sharing({ ids }: { ids: string[] }) {
  const [changes, setChanges] = useState(0);
  const uploads = useLoad((signal) => getAll<Upload>("/uploads", signal), `${ids.join()} ${changes}`).value ?? [];
  async function share(id: string, shared: boolean) {
    await send("PATCH", `/workloads/${id}`, { shared });
    setChanges((last) => last + 1);
  }
  return [...new Set(ids)].map((id) => {
    const copies = uploads.filter((upload) => upload.id === id);
    const shared = copies.some((upload) => upload.shared);
    return (
      copies[0] && (
        <div class="row sharing" key={id}>
          <small>
            {shared
              ? `Every user may read and run ${copies[0].name}, with its code and data.`
              : `The code and data of ${copies[0].name} are private. Other users see only its figures.`}
          </small>
          <Action act={() => share(id, !shared)}>{shared ? "Make private" : "Share"}</Action>
        </div>
      )
    );
  });
}
