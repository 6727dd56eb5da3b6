/** The figures that every design is judged by. Their units say what they are. */
export const USUAL_METRICS = ["time_us", "power_w", "energy_j", "area_mm2", "cost_usd"];
