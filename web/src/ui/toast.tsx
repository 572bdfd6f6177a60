import { useEffect, useState } from "react";

/** Says for a moment that something was done. */
export const toast = (text: string) => dispatchEvent(new CustomEvent("toast", { detail: text }));

export function Toasts() {
  const [text, setText] = useState("");
  useEffect(() => {
    let timer = 0;
    function show(event: Event) {
      setText((event as CustomEvent<string>).detail);
      clearTimeout(timer);
      timer = setTimeout(() => setText(""), 4000);
    }
    addEventListener("toast", show);
    return () => removeEventListener("toast", show);
  }, []);
  return (
    <div role="status" className="toasts">
      {text && <div className="toast">{text}</div>}
    </div>
  );
}
