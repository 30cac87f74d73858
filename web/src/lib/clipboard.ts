/** Browsers offer `navigator.clipboard` only over TLS and on loopback. This works everywhere. */
export function copyText(text: string): void {
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener("copy", fill, { capture: true });
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- It has no successor over HTTP.
  document.execCommand("copy");
  document.removeEventListener("copy", fill, { capture: true });
}
