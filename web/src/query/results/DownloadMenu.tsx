import { useMutation } from "@tanstack/react-query";
import { Download as DownloadIcon } from "lucide-react";
import { call } from "../../api/http";
import type { Download, DownloadRequest, Format, Language } from "../../api/types";
import { Dialog } from "../../ui/Dialog";
import { ErrorNotice } from "../../ui/feedback";
import { Menu } from "../../ui/Menu";
import type { Outcome } from "../run";
import type { TabSession } from "../session";

interface DownloadMenuProps {
  result: Outcome;
  language: Language;
  session: TabSession;
  name: string;
}

/** The server runs the query again and the browser saves what it sends, however large that is. */
export function DownloadMenu({
  result: { text, database },
  language,
  session,
  name,
}: DownloadMenuProps) {
  const download = useMutation({
    mutationFn: async (format: Format) => {
      const body: DownloadRequest = {
        language,
        text,
        database,
        format,
        name,
        session: await session.id(),
      };
      const link = document.createElement("a");
      link.href = (await call<Download>("POST", "/v1/downloads", { body })).url;
      link.download = "";
      link.click();
    },
    onError: (error) => session.forgetIfExpired(error),
  });
  const as = (format: Format) => () => download.mutate(format);
  return (
    <>
      <Menu
        label="Download"
        icon={DownloadIcon}
        items={{ CSV: as("csv"), JSON: as("json"), Parquet: as("parquet") }}
      />
      {download.error && (
        <Dialog title="The download failed" onClose={download.reset}>
          <ErrorNotice error={download.error} />
        </Dialog>
      )}
    </>
  );
}
