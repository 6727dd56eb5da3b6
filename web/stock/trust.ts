// How far to trust a preset, in words.
import type { Trust } from "../api/types";
import { gpuName } from "../text/names";

export const trustText = (gpu: string, { error_percent, measured }: Trust) =>
  `Expect an error of about ${error_percent}% in time on the stock ${gpuName(gpu)}. ${measured}`;
