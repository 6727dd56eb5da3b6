// Registers a workload file that was dropped with its code object and data, or a model's config.json. The server reads no
// paths, so each path is replaced by the id of the dropped file that has its last part for a name.
import { messageOf, post } from "../api/client";
import type { Workload } from "../api/types";

type Json = Record<string, unknown>;

const isObject = (value: unknown): value is Json => typeof value === "object" && value !== null;
const members = (value: unknown) => (isObject(value) ? Object.values(value).filter(isObject) : []);

/** Each member that holds a path, as its owner and its key. */
function pathMembers(workload: Json): [Json, string][] {
  const code = [workload, ...members(workload.variants), ...members(workload.modules)].flatMap(
    (owner): [Json, string][] => {
      const { code } = owner;
      return isObject(code) ? Object.keys(code).map((arch) => [code, arch]) : [[owner, "code"]];
    },
  );
  const data = [
    ...members(workload.buffers).flatMap(({ init, expect }) => [init, expect].filter(isObject)),
    ...members(workload.launches).flatMap(({ before, between }) => [before, between].flatMap(members)),
  ];
  return [...code, ...data.map((owner): [Json, string] => [owner, "file"])].filter(
    ([owner, key]) => typeof owner[key] === "string" && !owner[key].startsWith("sha256:"),
  );
}

const SOURCE = /\.(hip|cl|s|cpp|cu)$/i;
const CODE_OBJECT = /\.(hsaco|co|o|out|elf)$/i;
export const JSON_FILE = /\.json$/i;

/** Names that say nothing of what is in the file, and that stand for the folder which holds it. */
const FOLDER_FILES = ["workload.json", "config.json"];

/** A downloaded model's folder is named after its revision. */
const HASH = /^[\da-f]{40}$/;

export interface Dropped {
  file: File;
  folder?: string;
}

/** What is still to be dropped. */
export class Incomplete extends Error {}

const nameOf = (path: string) => path.split(/[/\\]/).at(-1)!;
const stemOf = (name: string) => name.replace(/\.[^.]*$/, "");

/** The server runs no compiler, so a source's code object stands in for it: one of its name, or the only one there is. */
function fileFor(name: string, names: string[], files: File[]): File | undefined {
  if (!SOURCE.test(name)) return files.find((file) => file.name === name);
  const objects = files.filter((file) => CODE_OBJECT.test(file.name) && !names.includes(file.name));
  const isOnly = objects.length === 1 && names.filter((each) => SOURCE.test(each)).length === 1;
  return objects.find((file) => isOnly || [name, stemOf(name)].includes(stemOf(file.name)));
}

function wantedFor(name: string) {
  const object = `${stemOf(name)}.hsaco`;
  return SOURCE.test(name) ? `the code object of ${name} (mfmasim compile ${name} -o ${object} makes it)` : name;
}

function filesFor(paths: string[], files: File[], owner: string): File[] {
  const names = paths.map(nameOf);
  const found = names.map((name) => fileFor(name, names, files));
  const twice = found.find((file, i) => file && found.indexOf(file) !== i);
  if (twice) throw new Error(`${owner} names two files that would both be ${twice.name}. Give them different names.`);
  const missing = names.filter((_, i) => !found[i]).map(wantedFor);
  if (missing.length) throw new Incomplete(`${owner} still needs ${missing.join(" and ")}.`);
  return found as File[];
}

function workloadFile(dropped: Dropped[]): Dropped | undefined {
  const all = dropped.filter(({ file }) => JSON_FILE.test(file.name));
  const main = all.length === 1 ? all[0] : all.find(({ file }) => FOLDER_FILES.includes(file.name));
  if (all.length && !main) throw new Error("There are several .json files. Drop one workload file at a time.");
  return main;
}

/** A model is called after where it came from, or else after its kind and size: "llama-32x4096". */
function defaultName({ file, folder }: Dropped, content: Json): string {
  if (!FOLDER_FILES.includes(file.name)) return stemOf(file.name);
  const { _name_or_path: origin, model_type: kind, text_config: text } = content;
  const { num_hidden_layers: layers, hidden_size: width } = isObject(text) ? text : content;
  const size = typeof layers === "number" && typeof width === "number" ? `-${layers}x${width}` : "";
  const known = typeof origin === "string" ? /[^/\\]*\w(?=[/\\]*$)/.exec(origin)?.[0] : undefined;
  return (
    [known, folder].find((name) => name && !HASH.test(name)) ??
    (typeof kind === "string" ? kind + size : stemOf(file.name))
  );
}

async function readWorkload(main: Dropped): Promise<Json> {
  try {
    const content = JSON.parse(await main.file.text()) as Json;
    return { name: defaultName(main, content), ...content };
  } catch (error) {
    throw new Error(`${main.file.name} is not JSON in UTF-8: ${messageOf(error)}`);
  }
}

export async function uploadWorkload(dropped: Dropped[]): Promise<Workload> {
  const main = workloadFile(dropped);
  if (!main) throw new Incomplete("Now drop the workload file (.json) that says how to run it.");
  const workload = await readWorkload(main);
  const named = pathMembers(workload).map(([owner, key]) => ({ owner, key, path: owner[key] as string }));
  const paths = [...new Set(named.map(({ path }) => path))];
  const files = filesFor(
    paths,
    dropped.map(({ file }) => file),
    main.file.name,
  );
  const ids: string[] = [];
  for (const file of files) ids.push((await post<{ id: string }>("/blobs", file)).id);
  for (const { owner, key, path } of named) owner[key] = ids[paths.indexOf(path)];
  return post<Workload>("/workloads", workload);
}
