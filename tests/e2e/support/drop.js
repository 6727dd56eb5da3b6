// Drags files in from outside, through the browser's own input.

export async function dropFiles(target, files) {
  await target.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await target.boundingBox();
  const session = await target.page().context().newCDPSession(target.page());
  const drag = { x: x + width / 2, y: y + height / 2, data: { items: [], files, dragOperationsMask: 1 } };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await session.send("Input.dispatchDragEvent", { type, ...drag });
  await session.detach();
}
