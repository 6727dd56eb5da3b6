// A plot with its title and controls, which can be enlarged or saved as an image.
import type { ComponentChildren } from "preact";
import { useContext, useRef } from "preact/hooks";
import { choose, useLocation } from "../shell/location";
import { Icon } from "../ui/icon";
import { ImageSubject, type Picture, saveImage } from "./image";
import { Plot } from "./plot";

export interface CardProps extends Picture {
  title: string;
  /** Its figures in words, for screen readers. */
  description?: string;
  /** How to work it, which an image leaves out. */
  hint?: string;
  /** For a plot that needs more than the usual. */
  minHeight?: number;
  children?: ComponentChildren;
}

export function PlotCard(props: CardProps) {
  const { id, title } = props;
  const card = useRef<HTMLElement>(null);
  const subject = useContext(ImageSubject);
  const caption = [props.note, props.hint].filter(Boolean).join(" ");
  const large = useLocation().searchParams.get("large") === id;
  const tool = (icon: "download" | "grow" | "shrink", label: string, act: () => void) => (
    <button class="quiet" title={label} aria-label={`${label}: ${title}`} onClick={act}>
      <Icon name={icon} />
    </button>
  );
  return (
    <section ref={card} class={`card plot-card ${id} ${large ? "large" : ""}`} aria-label={title}>
      <header>
        <h2>{title}</h2>
        <div class="sentence">{props.children}</div>
        <div class="tools">
          {tool("download", "Save as PNG", () => saveImage(props, subject, card.current!.querySelector("canvas")!))}
          {tool(large ? "shrink" : "grow", large ? "Shrink" : "Enlarge", () => choose({ large: large ? null : id }))}
        </div>
      </header>
      <Plot
        minHeight={props.minHeight}
        draw={props.draw}
        label={props.description ? `${props.summary}: ${props.description}` : props.summary}
      />
      {caption && <small>{caption}</small>}
    </section>
  );
}
