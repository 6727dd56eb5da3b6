// A plot with its title and controls, which can be enlarged or saved as an image.
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { choose, useLocation } from "../shell/location";
import { Icon } from "../ui/icon";
import { saveFile } from "../ui/save";
import { penFor, Plot } from "./plot";
import type { Draw } from "./scene";

const IMAGE_MARGIN = 24;
const IMAGE_HEADING = 52;

interface Props {
  /** Names the plot in the URL and the image's file. */
  id: string;
  title: string;
  /** What the plot shows, for the image's heading and for screen readers. */
  summary: string;
  /** Its figures in words, for screen readers. */
  description?: string;
  note?: string;
  /** For a plot that needs more than the usual. */
  minHeight?: number;
  draw: Draw;
  children?: ComponentChildren;
}

function saveImage({ id, summary, note = "", draw }: Props, shown: HTMLCanvasElement) {
  const canvas = document.createElement("canvas");
  const [left, top] = [IMAGE_MARGIN, IMAGE_MARGIN + IMAGE_HEADING];
  const [right, bottom] = [left + Math.max(shown.clientWidth, 720), top + Math.max(shown.clientHeight, 400)];
  const whole = { left: 0, top: 0, right: right + IMAGE_MARGIN, bottom: bottom + IMAGE_MARGIN };
  const pen = penFor(canvas, whole.right, whole.bottom, 2);
  pen.fill(whole, pen.ink.paper);
  pen.text(summary, [left, left + 8], { bold: true, size: 16, colour: pen.ink.text, room: right - left });
  pen.text(note, [left, left + 30], { room: right - left });
  draw(pen, { left, top, right, bottom });
  canvas.toBlob((image) => saveFile(image!, `${id}.png`));
}

export function PlotCard(props: Props) {
  const { id, title } = props;
  const card = useRef<HTMLElement>(null);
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
          {tool("download", "Save as PNG", () => saveImage(props, card.current!.querySelector("canvas")!))}
          {tool(large ? "shrink" : "grow", large ? "Shrink" : "Enlarge", () => choose({ large: large ? null : id }))}
        </div>
      </header>
      <Plot
        minHeight={props.minHeight}
        draw={props.draw}
        label={props.description ? `${props.summary}: ${props.description}` : props.summary}
      />
      {props.note && <small>{props.note}</small>}
    </section>
  );
}
