// A scroller whose content stays put while it scrolls by `travel` pixels, so that its owner can change the rows instead.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

interface Props {
  travel: number;
  /** Names the rows and their order. It goes to the top when that changes. */
  listing?: string;
  onScroll: (top: number) => void;
  children: ComponentChildren;
}

export function VirtualRows({ travel, listing, onScroll, children }: Props) {
  const content = useRef<HTMLDivElement>(null);
  const [height, setHeight] = useState<number>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setHeight(content.current!.offsetHeight));
    observer.observe(content.current!);
    return () => observer.disconnect();
  }, []);
  const listed = useRef(listing);
  useLayoutEffect(() => {
    if (listing !== listed.current) content.current!.parentElement!.scrollTop = 0;
    listed.current = listing;
  }, [listing]);
  return (
    <div
      class="virtual"
      tabIndex={0}
      style={{ height: `${height}px` }}
      onScroll={(event) => onScroll(event.currentTarget.scrollTop)}
    >
      <div ref={content}>{children}</div>
      <div style={{ height: `${travel}px` }} />
    </div>
  );
}
