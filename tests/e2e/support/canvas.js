// What plots say. A canvas keeps no text, so the page is made to note what is written on each since it was last cleared.

function noteTexts() {
  const { fillText, reset } = CanvasRenderingContext2D.prototype;
  const { toBlob } = HTMLCanvasElement.prototype;
  Object.assign(CanvasRenderingContext2D.prototype, {
    reset() {
      this.canvas.texts = [];
      reset.call(this);
    },
    fillText(text, ...place) {
      this.canvas.texts?.push(text);
      fillText.call(this, text, ...place);
    },
  });
  HTMLCanvasElement.prototype.toBlob = function (...rest) {
    window.savedTexts = this.texts;
    toBlob.apply(this, rest);
  };
}

/** For the documents that the page loads from now on. */
export const watchCanvases = (page) => page.addInitScript(noteTexts);

/** Focus makes a plot that is out of sight catch up. */
export function textsOf(canvas) {
  return canvas.evaluate((element) => {
    element.focus();
    return element.texts;
  });
}

/** The name and the words of the image that a button saves. */
export async function savedImage(button) {
  const [file] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
  return { name: file.suggestedFilename(), text: (await button.page().evaluate("savedTexts")).join(" ") };
}
