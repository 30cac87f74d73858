import { ChevronDown, ChevronUp } from "lucide-react";
import { useRef, useState, type ReactNode } from "react";
import { followDrag } from "../lib/drag";
import { useStored } from "../lib/stored";
import "./panes.css";

const KEY_STEPS: Partial<Record<string, number>> = { ArrowUp: -0.05, ArrowDown: 0.05 };

/** Two panes, one above the other. The browser remembers their sizes under `name`. */
export function Split({ name, top, bottom }: { name: string; top: ReactNode; bottom: ReactNode }) {
  const [share, setShare] = useStored(`split.${name}`, 0.32);
  const whole = useRef<HTMLDivElement>(null);
  const resize = (wanted: number) => setShare(() => Math.min(Math.max(wanted, 0.12), 0.85));
  const onMove = (event: PointerEvent) => {
    const box = whole.current?.getBoundingClientRect();
    if (box) resize((event.clientY - box.top) / box.height);
  };
  return (
    <div ref={whole} className="fill">
      <div className="fill" style={{ flexGrow: share }}>
        {top}
      </div>
      <div
        className="splitter"
        role="separator"
        aria-label="Height of the editor"
        aria-valuenow={Math.round(share * 100)}
        tabIndex={0}
        onPointerDown={(event) => followDrag(event, onMove)}
        onKeyDown={(event) => resize(share + (KEY_STEPS[event.key] ?? 0))}
      />
      <div className="fill" style={{ flexGrow: 1 - share }}>
        {bottom}
      </div>
    </div>
  );
}

interface WithSidebarProps {
  label: string;
  /** In a narrow window the sidebar hides the page, until it calls `close`. */
  sidebar: (close: () => void) => ReactNode;
  children: ReactNode;
}

export function WithSidebar({ label, sidebar, children }: WithSidebarProps) {
  const [open, setOpen] = useState(false);
  return (
    <div className={open ? "with-sidebar open" : "with-sidebar"}>
      <button
        className="drawer-handle row narrow-only"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        {label}
        {open ? <ChevronUp className="push" /> : <ChevronDown className="push" />}
      </button>
      <aside className="sidebar" aria-label={label}>
        {sidebar(() => setOpen(false))}
      </aside>
      <div className="fill">{children}</div>
    </div>
  );
}
