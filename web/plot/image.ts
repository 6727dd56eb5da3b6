// A plot as a PNG that stands on its own: under its heading it says what it is of, and its caption follows it.
import { createContext } from "preact";
import { saveFile } from "../ui/save";
import type { Pen } from "./pen";
import { penFor } from "./plot";
import type { Draw } from "./scene";

const MARGIN = 24;
const GAP = 14;
const SIZE_MIN = { width: 760, height: 400 };
const NAME_LENGTH_MAX = 180;

export interface Subject {
  /** The sweep or design, the workload with its sizes, and the filters. */
  lines: string[];
  /** Words that tell its files from those of other subjects. */
  file: string;
}

/** A page provides it for the plots that it holds. */
export const ImageSubject = createContext<Subject>({ lines: [], file: "" });

export interface Picture {
  /** Names the plot in the URL and the image's file. */
  id: string;
  /** What the plot shows, for the image's heading and for screen readers. */
  summary: string;
  /** The caption, on the page and in the image. */
  note?: string;
  draw: Draw;
}

const fileName = (words: string) =>
  words
    .toLowerCase()
    .replaceAll(/[^a-z\d.]+/g, "-")
    .slice(0, NAME_LENGTH_MAX)
    .replaceAll(/^[-.]+|[-.]+$/g, "");

/** Text in as many lines as it needs. `write` takes the top of the first. */
function paragraphs(pen: Pen, texts: string[], style: { size: number; room: number; bold?: boolean; colour?: string }) {
  const [lines, pitch] = [texts.flatMap((text) => pen.wrap(text, style)), style.size + 6];
  return {
    height: lines.length * pitch,
    write: (top: number) => lines.forEach((line, i) => pen.text(line, [MARGIN, top + (i + 0.5) * pitch], style)),
  };
}

export function saveImage({ id, summary, note = "", draw }: Picture, subject: Subject, shown: HTMLCanvasElement) {
  const canvas = document.createElement("canvas");
  const [room, height] = [Math.max(shown.clientWidth, SIZE_MIN.width), Math.max(shown.clientHeight, SIZE_MIN.height)];
  const texts = (pen: Pen) => ({
    heading: paragraphs(pen, [summary], { room, size: 16, bold: true, colour: pen.ink.text }),
    about: paragraphs(pen, subject.lines, { room, size: 12 }),
    caption: paragraphs(pen, [note], { room, size: 12 }),
  });

  const sized = texts(penFor(canvas, 1, 1, 1));
  const top = MARGIN + sized.heading.height + sized.about.height + GAP;
  const box = { left: MARGIN, top, right: MARGIN + room, bottom: top + height };
  const whole = { left: 0, top: 0, right: box.right + MARGIN, bottom: box.bottom + sized.caption.height + MARGIN };
  const pen = penFor(canvas, whole.right, whole.bottom, 2);
  const { heading, about, caption } = texts(pen);
  pen.fill(whole, pen.ink.paper);
  heading.write(MARGIN);
  about.write(MARGIN + heading.height);
  draw(pen, box);
  caption.write(box.bottom + 4);
  canvas.toBlob((image) => saveFile(image!, `${fileName(`${subject.file} ${id} ${summary}`)}.png`));
}
