// Text to copy, such as a command.
import { useRef, useState } from "preact/hooks";

export function Code({ text, label }: { text: string; label: string }) {
  const block = useRef<HTMLPreElement>(null);
  const [copied, setCopied] = useState<string>();
  // The clipboard API is missing over plain HTTP to another host, which is how a shared server is often reached.
  function copy() {
    getSelection()!.selectAllChildren(block.current!);
    if (document.execCommand("copy")) setCopied(text);
  }
  return (
    <div class="code">
      <pre ref={block} tabIndex={0} aria-label={label}>
        {text}
      </pre>
      <button onClick={copy}>{copied === text ? "Copied" : "Copy"}</button>
    </div>
  );
}
