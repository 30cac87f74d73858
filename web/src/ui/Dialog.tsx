import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { Button, IconButton } from "./Button";
import { ErrorNotice } from "./feedback";
import "./overlays.css";

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

// The browser gives the focus back when a dialog is closed, and not when it is only removed.
function closeAround(element: Element | null) {
  element?.closest("dialog")?.close();
}

/** Modal for as long as it is rendered. Its first control has the focus. */
export function Dialog({ title, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} className="dialog" aria-label={title} onClose={onClose}>
      <div className="stack">
        <h2 className="clip">{title}</h2>
        {children}
      </div>
      <IconButton
        className="dialog-close"
        icon={X}
        label="Close"
        onClick={() => closeAround(dialog.current)}
      />
    </dialog>
  );
}

interface ActionDialogProps extends DialogProps {
  verb: string;
  destructive?: boolean;
  action: () => unknown;
}

/** A form that closes once `action` has succeeded, and shows its error otherwise. */
export function ActionDialog({
  verb,
  destructive = false,
  action,
  children,
  ...dialog
}: ActionDialogProps) {
  const form = useRef<HTMLFormElement>(null);
  const close = () => closeAround(form.current);
  const attempt = useMutation({ mutationFn: async () => await action(), onSuccess: close });
  return (
    <Dialog {...dialog}>
      <form
        ref={form}
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          attempt.mutate();
        }}
      >
        {children}
        <ErrorNotice error={attempt.error} />
        <footer className="row">
          <Button onClick={close}>Cancel</Button>
          <Button
            type="submit"
            look={destructive ? "danger" : "primary"}
            disabled={attempt.isPending}
          >
            {verb}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
