// A kernel's hazards, above its listing. Each leads to its two instructions.
import { InstructionLink, type Reading } from "./instruction";

export function KernelHazards(reading: Reading) {
  const { kernel, hazards } = reading;
  const link = (address: number) => {
    const index = kernel.instructions.findIndex((each) => each.address === address);
    return index >= 0 && <InstructionLink {...reading} index={index} />;
  };
  return hazards.length ? (
    <section class="card stack" aria-label="Hazards">
      <h2>Hazards</h2>
      <div class="scrolls">
        {hazards.map(({ first, second }) => (
          <p>
            {link(second.address)} <span class="muted">after</span> {link(first.address)}
          </p>
        ))}
      </div>
    </section>
  ) : null;
}
