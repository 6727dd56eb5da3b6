// The parts of the public API that the dashboard uses.
import { storedToken } from "./token";

export interface Column {
  name: string;
  kind: "job" | "axis" | "metric" | "stall";
  unit: string;
  main: boolean;
}

export interface SweepSummary {
  id: number;
  name: string;
  state: "queued" | "running" | "done";
  jobs: number;
  counts: Record<"queued" | "running" | "done" | "failed" | "cancelled", number>;
  seconds_left: number | null;
  created: string;
  error: string | null;
}

export type Value = number | string;

export interface Sweep extends SweepSummary {
  columns: Column[];
  definition: {
    gpu: { base: string; set: Record<string, Value> };
    set: Record<string, Value>;
    workloads: { label: string; params: Record<string, Value> }[];
    space: Record<string, Value[]>;
  };
}

export interface Row {
  job: number;
  state: "done" | "failed";
  error: string | null;
  warnings: string[];
  [column: string]: Value | string[] | null;
}

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

/** The server's refusal. Any other error means that it could not be reached. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    detail: string,
  ) {
    super(detail);
  }
}

export async function request(path: string, signal?: AbortSignal): Promise<Response> {
  const token = storedToken() ?? "";
  if (!/^[!-~]+$/.test(token)) throw new ApiError(401, "That is not a token.");
  const response = await fetch(`/api/v1${path}`, { headers: { Authorization: `Bearer ${token}` }, signal });
  if (response.ok) return response;
  const problem = (await response.json()) as { detail: string };
  throw new ApiError(response.status, problem.detail);
}

export async function get<Reply>(path: string, signal: AbortSignal): Promise<Reply> {
  return (await request(path, signal)).json() as Promise<Reply>;
}

export function cell(row: Row, column: string): Value | null {
  const value = row[column];
  return typeof value === "number" || typeof value === "string" ? value : null;
}
