// What bundle.js fills in.
declare const METRICS: Record<string, [unit: string, help: string] | undefined>;
declare const EXAMPLES: import("./api/types").SweepFile[];
