// Requests to the public API. A refused token signs the tab out.
import { inPageWords } from "../text/messages";
import { dropToken, session } from "./token";
import type { Job, JobRequest, Page } from "./types";

const RETRY_MS = 1500;
const PRIORITY_MAX = 1000;

/** The server's refusal: `detail` in its own words, and `message` in the page's. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly detail: string,
  ) {
    super(inPageWords(detail));
  }
}

/** Neither a reply nor a refusal came, so asking again may help. */
export class Unreachable extends Error {
  constructor() {
    super("No reply came from the server. Try again.");
  }
}

export const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

function refuseToken(token: string): never {
  const refusal = "The server does not know that token. It may have been revoked, or be another server's.";
  if (session.value.token === token) dropToken(refusal);
  throw new ApiError(401, refusal);
}

export async function request(path: string, options: RequestInit = {}): Promise<Response> {
  const token = session.value.token ?? "";
  if (!/^[!-~]+$/.test(token)) refuseToken(token);
  const headers = { ...(options.headers as object), Authorization: `Bearer ${token}` };
  const response = await fetch(`/api/v1${path}`, { ...options, headers }).catch(() => null);
  if (response?.ok) return response;
  if (response?.status === 401) refuseToken(token);
  if (response?.headers.get("content-type") !== "application/problem+json") throw new Unreachable();
  throw new ApiError(response.status, ((await response.json()) as { detail: string }).detail);
}

/** A reply may also be lost halfway. */
const replyOf = <Reply>(response: Response) =>
  response.json().catch(() => Promise.reject(new Unreachable())) as Promise<Reply>;

export async function get<Reply>(path: string, signal?: AbortSignal): Promise<Reply> {
  return replyOf(await request(path, { signal }));
}

export async function send<Reply>(method: string, path: string, body: object, options?: RequestInit): Promise<Reply> {
  return replyOf(await request(path, { ...options, method, body: body instanceof Blob ? body : JSON.stringify(body) }));
}

export const post = <Reply>(path: string, body: object = {}, signal?: AbortSignal) =>
  send<Reply>("POST", path, body, { signal });

export async function getAll<Item>(path: string, signal?: AbortSignal): Promise<Item[]> {
  let page = await get<Page<Item>>(path, signal);
  const items = page.items;
  while (page.next !== null) {
    page = await get<Page<Item>>(`${path}?cursor=${page.next}`, signal);
    items.push(...page.items);
  }
  return items;
}

/** The version of the model that the server runs now. */
export async function loadServerModel(signal: AbortSignal) {
  return ((await (await fetch("/healthz", { signal })).json()) as { model_version: string }).model_version;
}

export const resultsPath = (sweep: number, query: Record<string, string>) =>
  `/sweeps/${sweep}/results?${Object.entries(query)
    .map(([key, value]) => `${key}=${encodeURIComponent(value)}`)
    .join("&")}`;

/** Of a job or a sweep. */
export const isUnderWay = ({ state }: { state?: string }) => state === "queued" || state === "running";

export const isFinished = (job: Job) => !isUnderWay(job);

/** Somebody is waiting for it, so it goes ahead of their sweeps. */
export const submitJob = (wanted: JobRequest, headers = {}) =>
  send<Job>("POST", "/jobs", { ...wanted, priority: PRIORITY_MAX }, { headers });

/** The reply, or after a pause nothing if the server is away. It keeps its jobs, so that is no error. */
export async function unlessAway<Reply>(reply: Promise<Reply>): Promise<Reply | undefined> {
  try {
    return await reply;
  } catch (error) {
    if (error instanceof ApiError && error.status !== 503) throw error;
    await sleep(RETRY_MS);
  }
}

/** Submits jobs and waits for their results, one at a time, since a browser allows a server only six connections. */
export async function runJobs(wanted: JobRequest[]): Promise<Job[]> {
  const done: Job[] = [];
  for (let job of await Promise.all(wanted.map((each) => submitJob(each)))) {
    while (!isFinished(job)) job = (await unlessAway(get<Job>(`/jobs/${job.id}?wait=20`))) ?? job;
    if (job.state !== "done") throw new Error(job.error ?? "The job was cancelled.");
    done.push(job);
  }
  return done;
}
