// An image written a pixel at a time, for more marks than a canvas can draw one by one.
import { channels } from "./ink";
import type { Box, Pen } from "./pen";

/** A colour as the bytes of an opaque pixel. */
export function pixelOf(colour: string): number {
  const [red = 0, green = 0, blue = 0] = channels(colour);
  return (red | (green << 8) | (blue << 16) | (255 << 24)) >>> 0;
}

export class Raster {
  readonly width: number;
  readonly height: number;
  readonly pixels: Uint32Array;
  private image: ImageData;

  constructor(readonly area: Box) {
    this.width = Math.max(Math.ceil(area.right - area.left), 1);
    this.height = Math.max(Math.ceil(area.bottom - area.top), 1);
    this.image = new ImageData(this.width, this.height);
    this.pixels = new Uint32Array(this.image.data.buffer);
  }

  /** Two pixels square, at positions from 0 to 1. */
  dot(across: number, up: number, pixel: number) {
    if (!(across >= 0 && across < 1 && up > 0 && up <= 1)) return;
    const { pixels, width } = this;
    const at = ((this.height * (1 - up)) | 0) * width + ((width * across) | 0);
    pixels[at] = pixels[at - 1] = pixels[at - width] = pixels[at - width - 1] = pixel;
  }

  drawOn({ context }: Pen) {
    const canvas = new OffscreenCanvas(this.width, this.height);
    canvas.getContext("2d")!.putImageData(this.image, 0, 0);
    context.drawImage(canvas, Math.round(this.area.left), Math.round(this.area.top));
  }
}
