// What can make a design's kernels wrong on hardware, each with the way to its place in the listing.
import type { Hazard } from "../api/types";
import { addressOf } from "../why/kernels";
import type { Done, Shown } from "./load";

const listingLink = ({ job }: Done, { kernel, second }: Hazard) =>
  `/jobs/${job.id}?${new URLSearchParams({ view: "listing", kernel: kernel!, at: addressOf(second!) }).toString()}`;

export function Hazards({ designs }: Shown) {
  const links = new Map(
    designs.flatMap((design) =>
      (design.result.hazards ?? []).flatMap((each) =>
        each.message ? [[each.message, listingLink(design, each)]] : [],
      ),
    ),
  );
  if (links.size === 0) return null;
  return (
    <section class="card stack whole hazards" aria-label="Hazards">
      <header>
        <h2>Hazards</h2>
        <small>These can make results wrong on hardware, and a correct kernel may be slower.</small>
      </header>
      {[...links].map(([message, link]) => (
        <p>
          {message} <a href={link}>See it in the listing</a>
        </p>
      ))}
    </section>
  );
}
