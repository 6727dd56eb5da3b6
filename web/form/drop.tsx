// Takes files that are dropped anywhere on the form, or chosen, and holds them until they make a whole workload.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../api/client";
import type { Workload } from "../api/types";
import { Notice } from "../ui/notice";
import { type Dropped, Incomplete, JSON_FILE, uploadWorkload } from "./upload";

const NAMES_SHOWN = 6;

async function filesIn(folder: FileSystemDirectoryEntry): Promise<Dropped[]> {
  const reader = folder.createReader();
  const readMore = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  const entries: FileSystemEntry[] = [];
  for (let more = await readMore(); more.length; more = await readMore()) entries.push(...more);
  const open = (entry: FileSystemFileEntry) => new Promise<File>((resolve, reject) => entry.file(resolve, reject));
  const files = await Promise.all(
    entries.filter(({ isFile }) => isFile).map((each) => open(each as FileSystemFileEntry)),
  );
  return files.map((file) => ({ file, folder: folder.name }));
}

/** A folder stands for the files that lie in it. */
async function filesOf({ items }: DataTransfer): Promise<Dropped[]> {
  const each = [...items].map(async (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry as FileSystemDirectoryEntry) : file ? [{ file }] : [];
  });
  return (await Promise.all(each)).flat();
}

/** A file replaces one of its name, and a workload file any other. */
function joined(held: Dropped[], more: Dropped[]): Dropped[] {
  const kind = ({ file }: Dropped) => (JSON_FILE.test(file.name) ? ".json" : file.name);
  return [...held.filter((old) => !more.some((each) => kind(each) === kind(old))), ...more];
}

/** Whether files are being dragged over the window. A drop that missed would have the browser leave for the file. */
function useWindowDrop(onDrop: (dropped: Promise<Dropped[]>) => void): boolean {
  const [isOver, setOver] = useState(false);
  useLayoutEffect(() => {
    const stop = new AbortController();
    function take(event: DragEvent) {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(["dragenter", "dragover"].includes(event.type));
      if (event.type === "drop") onDrop(filesOf(event.dataTransfer));
    }
    for (const name of ["dragenter", "dragover", "dragleave", "drop"] as const) addEventListener(name, take, stop);
    return () => stop.abort();
  }, []);
  return isOver;
}

interface Status {
  held: Dropped[];
  isBusy?: boolean;
  stop?: unknown;
}

export function DropZone({ onUploaded }: { onUploaded: (workload: Workload) => void }) {
  const [{ held, isBusy, stop }, setStatus] = useState<Status>({ held: [] });
  const latest = useRef(onUploaded); // typing goes on during an upload
  latest.current = onUploaded;
  const holding = useRef(Promise.resolve<Dropped[]>([]));
  const zone = useRef<HTMLLabelElement>(null);

  /** Gives what is still held. */
  async function upload(before: Dropped[], more: Promise<Dropped[]>) {
    let files = before;
    try {
      files = joined(before, await more);
      setStatus({ held: files, isBusy: true });
      latest.current(await uploadWorkload(files));
      setStatus({ held: [] });
      return [];
    } catch (stop) {
      setStatus({ held: files, stop });
      return files;
    }
  }
  function take(more: Promise<Dropped[]>) {
    zone.current!.scrollIntoView({ block: "nearest" });
    holding.current = holding.current.then((before) => upload(before, more));
  }
  function takeChosen(input: HTMLInputElement) {
    if (input.files!.length) take(Promise.resolve([...input.files!].map((file) => ({ file }))));
    input.value = "";
  }
  function forget() {
    holding.current = Promise.resolve([]);
    setStatus({ held: [] });
  }
  const isOver = useWindowDrop(take);
  const names = held.slice(0, NAMES_SHOWN).map(({ file }) => file.name);
  return (
    <>
      <label class={isOver ? "drop over" : "drop"} ref={zone}>
        {isBusy
          ? "Uploading…"
          : "Your own kernel or model: drop a workload file and its code object, or a config.json, or click to choose"}
        <input type="file" multiple title="" onChange={(event) => takeChosen(event.currentTarget)} />
      </label>
      {stop !== undefined && (
        <Notice kind={stop instanceof Incomplete ? "warning" : "error"}>
          <p>{messageOf(stop)}</p>
          <small>
            Dropped so far: {names.join(", ") || "nothing"}
            {held.length > NAMES_SHOWN && ` and ${held.length - NAMES_SHOWN} more`}.{" "}
            <button class="link" onClick={forget}>
              Discard
            </button>
          </small>
        </Notice>
      )}
    </>
  );
}
