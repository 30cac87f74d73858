import { path, refusal, SCRIPT_HEADER, send, UNREACHABLE } from "../api/http";
import type { Upload } from "../api/types";

/** The browser streams the file from disk. Only XMLHttpRequest tells how far it has got. */
export function uploadFile(
  file: File,
  onProgress: (bytes: number) => void,
  signal: AbortSignal,
): Promise<Upload> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", path`/api/v1/uploads?name=${file.name}`);
    request.setRequestHeader(...SCRIPT_HEADER);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.upload.onprogress = ({ loaded }) => onProgress(loaded);
    request.onload = () => {
      if (request.status === 200) resolve(JSON.parse(request.responseText) as Upload);
      else
        reject(
          refusal(request.status, request.getResponseHeader("Content-Type"), request.responseText),
        );
    };
    request.onerror = () => reject(new Error(`The upload broke off. ${UNREACHABLE}`));
    request.onabort = () => reject(new Error("The upload was cancelled."));
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}

export function discardUpload({ id }: Upload): void {
  // If this fails, the server discards it in time.
  send("DELETE", path`/v1/uploads/${id}`, { keepalive: true }).catch(() => undefined);
}
