// The form keeps its sweep file in the URL's fragment, which has no limit on length that a server sets.
import type { SweepFile } from "../api/types";

export const formLink = (file: SweepFile) => `/sweeps/new#file=${encodeURIComponent(JSON.stringify(file))}`;

export const linkedText = () => new URLSearchParams(location.hash.slice(1)).get("file");
